"""Which session wrote what, and where it went."""
