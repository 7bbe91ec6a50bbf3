"""The dispatch rules' names, which need no torch."""

DISPATCH_RULES = (
    "fifo",
    "spt",
    "lpt",
    "wspt",
    "mwkr",
    "lwkr",
    "johnson",
    "edd",
    "mdd",
    "slack",
    "cr",
    "atc",
    "sst",
)
"""The classic rules for a general shop, in the order of the columns of `label`."""
