"""Decides whether a principal may resume a session, here and now."""
