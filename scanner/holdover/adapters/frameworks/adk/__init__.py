"""Google's Agent Development Kit: sessions, events and the three scopes of state."""
