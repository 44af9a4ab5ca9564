"""GitHub Agentic Workflows' cache-memory and repo-memory, with git history as their provenance."""
