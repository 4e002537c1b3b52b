"""The steps of agent-sandbox."""
