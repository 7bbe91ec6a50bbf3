"""The two-stage hybrid flow shop: one machine feeding identical parallel machines."""
