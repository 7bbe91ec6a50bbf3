"""Networks that pick an algorithm for an instance."""
