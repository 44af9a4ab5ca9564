"""Claude Code: transcripts, the files kept beside them, memory and settings."""
