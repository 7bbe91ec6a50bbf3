"""Compiled passes over one shop's jobs, which the search and the features share."""
