"""The kinds of case in the sweep. The command line reads them without loading the rest."""

OF_WORKLOADS = ("faults", "refusals", "cluster", "pairs", "metadata", "upgrades")
OF_VARIATIONS = ("fields", "children", "counts")
KINDS = (*OF_WORKLOADS, *OF_VARIATIONS)
