"""OpenClaw: sessions in files or in SQLite, its memory, configuration and exec approvals."""
