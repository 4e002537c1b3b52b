"""The controller for agent-sandbox v1beta1. Start at wiring.py."""
