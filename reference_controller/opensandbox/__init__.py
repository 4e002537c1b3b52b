"""The controller for Pool and BatchSandbox. Start reading at wiring.py."""
