"""The searches behind `solve`: one runner, and an engine for each structure. They need no torch."""
