"""The general hybrid flow shop: its model, objectives, checker and results. It needs no torch."""
