"""Models by name, and in files."""
