"""CrewAI's flows and crews."""
