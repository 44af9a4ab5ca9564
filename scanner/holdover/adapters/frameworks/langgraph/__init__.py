"""LangGraph: checkpoints and the long-term store, on any backend."""
