"""The steps of OpenKruise Agents."""
