"""Steps for Pool and BatchSandbox."""
