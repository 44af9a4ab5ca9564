"""opencode: sessions in SQLite or as a JSON file for each object, and its permissions."""
