"""Finds credentials in decoded values. The kinds come from the `secret:` blocks of rules."""

from holdover.secrets.pattern import SecretPattern
from holdover.secrets.scanner import Found, SecretMatch, SecretScanner

__all__ = ["Found", "SecretMatch", "SecretPattern", "SecretScanner"]
