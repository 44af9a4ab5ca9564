"""Cursor: the editor's database, agent transcripts and permissions."""
