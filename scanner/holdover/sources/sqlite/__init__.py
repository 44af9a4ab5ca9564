"""SQLite files, read without changing them: their rows, and the bytes that no row holds."""
