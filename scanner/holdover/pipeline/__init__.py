"""Reads targets into summaries, a partition at a time. Summaries hold no stored text and merge in any order."""
