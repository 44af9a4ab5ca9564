"""Audit what AI agents leave behind."""
