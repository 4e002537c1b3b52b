"""The controller for OpenKruise Agents: sandboxes, the sets that keep them warm, and claims."""
