"""Codex CLI: rollouts, the databases and files kept beside them, memories and settings."""
