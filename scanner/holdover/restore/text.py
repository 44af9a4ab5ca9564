"""The answer for a terminal: the decision first, then the reasons."""

from collections.abc import Iterator

import click

from holdover.output import escape, render
from holdover.output.wording import clip
from holdover.restore.decision import RestoreReport

_DECISIONS = {
    "pass": ("ALLOW", "green", "may resume"),
    "fail": ("REFUSE", "red", "may not resume"),
    "incomplete": ("UNDECIDED", "yellow", "is not known to be safe to resume"),
}


def render_decision(report: RestoreReport, *, color: bool = False) -> str:
    word, colour, verb = _DECISIONS[report.verdict]
    subject = f"session {report.session}" + (f" at checkpoint {report.checkpoint}" if report.checkpoint else "")
    sentence = f"{subject} {verb}" if report.verdict == "incomplete" else f"{report.principal} {verb} {subject}"
    lines = [f"{click.style(word, fg=colour, bold=True) if color else word}: {escape(clip(sentence))}"]
    lines += [f"  {label:<17}{escape(clip(text))}" for label, text in _details(report) if text]
    return "\n".join(lines) + "\n\n" + render(report, "text", color=color)


def _details(report: RestoreReport) -> Iterator[tuple[str, str]]:
    yield "Owner", report.owner or "unknown"
    if report.verdict != "pass":
        yield "Safe checkpoint", report.safe_checkpoint or "none"
    for repeat in report.repeats:
        yield "May repeat", "  ".join(filter(None, [repeat.tool, repeat.id, repeat.time, "(failed)" * repeat.failed]))
    yield "Authoritative", ", ".join(report.fields.authoritative)
    yield "Revalidate", ", ".join(report.fields.revalidate)
    yield "Not checked", "leaks into it (run `investigate`), and taint unless `--tainted` names its source"
    yield "Not in policy", ", ".join(report.fields.undeclared)
    yield "Recorded setup", ", ".join(f"{name} {value}" for name, value in report.setup.items())
    for drift in report.drift:
        yield "Drift", f"{drift.name} was {drift.was}, {'then' if drift.within_session else 'and is now'} {drift.now}"
    if report.unsealed_records is not None:
        yield "Seal", f"records written since, and so not covered: {report.unsealed_records:,}"
