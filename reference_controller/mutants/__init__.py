"""Controllers with one plausible bug each, which the scenarios must catch."""
