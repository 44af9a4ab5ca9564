"""Audit what AI agents leave behind: secrets, stale trust and leaks between sessions."""

from importlib import import_module
from typing import TYPE_CHECKING

from holdover.version import __version__ as __version__

if TYPE_CHECKING:
    from holdover.api import scan as scan
    from holdover.errors import UsageError as UsageError
    from holdover.investigation.diff import diff as diff
    from holdover.investigation.investigate import investigate as investigate
    from holdover.investigation.output import render_answer as render_answer
    from holdover.investigation.sessions import list_sessions as list_sessions
    from holdover.investigation.tracing.trace import trace as trace
    from holdover.output import render as render
    from holdover.policy import Policy as Policy
    from holdover.policy import load_policy as load_policy
    from holdover.report import Finding as Finding
    from holdover.report import Gap as Gap
    from holdover.report import Location as Location
    from holdover.report import Report as Report
    from holdover.restore.audit import verify_audit_log as verify_audit_log
    from holdover.restore.checking import check_restore as check_restore
    from holdover.sealing.making import seal as seal

# Loaded on first use, so that no command pays for another's imports.
_MODULES = {
    "scan": "api",
    "UsageError": "errors",
    "diff": "investigation.diff",
    "investigate": "investigation.investigate",
    "render_answer": "investigation.output",
    "list_sessions": "investigation.sessions",
    "trace": "investigation.tracing.trace",
    "render": "output",
    "Policy": "policy",
    "load_policy": "policy",
    "Finding": "report",
    "Gap": "report",
    "Location": "report",
    "Report": "report",
    "verify_audit_log": "restore.audit",
    "check_restore": "restore.checking",
    "seal": "sealing.making",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'holdover' has no attribute {name!r}")
    return getattr(import_module(f"holdover.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return ["__version__", *_MODULES]
