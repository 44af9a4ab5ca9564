"""Audit what AI agents leave behind: secrets, stale trust and leaks between sessions."""

from importlib import import_module
from typing import TYPE_CHECKING

from holdover.version import __version__

if TYPE_CHECKING:
    from holdover.api import scan
    from holdover.errors import UsageError
    from holdover.output import render
    from holdover.policy import Policy, load_policy
    from holdover.report import Finding, Gap, Location, Report

__all__ = [
    "Finding",
    "Gap",
    "Location",
    "Policy",
    "Report",
    "UsageError",
    "__version__",
    "load_policy",
    "render",
    "scan",
]

# Loaded on first use, so that `holdover --help` does not pay for a scan's imports.
_MODULES = {
    "scan": "api",
    "UsageError": "errors",
    "render": "output",
    "Policy": "policy",
    "load_policy": "policy",
    "Finding": "report",
    "Gap": "report",
    "Location": "report",
    "Report": "report",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'holdover' has no attribute {name!r}")
    return getattr(import_module(f"holdover.{_MODULES[name]}"), name)
