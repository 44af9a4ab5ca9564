"""Stored bytes to inert values. Nothing that the bytes name is imported, called or unpickled."""
