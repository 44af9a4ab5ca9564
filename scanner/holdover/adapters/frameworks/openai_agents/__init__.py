"""The OpenAI Agents SDK: sessions, and the RunState of a paused run."""
