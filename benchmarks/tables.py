"""Markdown tables, printed a row at a time because a row can take minutes."""

import click


def print_header(title: str, *columns: str) -> None:
    click.echo(f"\n## {title}\n")
    print_row(*columns)
    print_row(*("---",) * len(columns))


def print_row(*cells: str) -> None:
    click.echo(f"| {' | '.join(cells)} |")
