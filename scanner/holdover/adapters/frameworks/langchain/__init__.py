"""LangChain's own SQL stores."""
