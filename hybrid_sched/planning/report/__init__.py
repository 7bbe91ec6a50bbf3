"""A result in a planner's names and dates: a summary, a table and a chart."""
