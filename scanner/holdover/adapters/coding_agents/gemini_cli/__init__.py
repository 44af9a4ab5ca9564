"""Gemini CLI: chats, checkpoints, the files kept beside them, and settings."""
