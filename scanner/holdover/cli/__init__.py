"""The command line: the only part of holdover that prints or exits."""

from holdover.cli.main import main

__all__ = ["main"]
