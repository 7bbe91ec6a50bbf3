"""A planner's durations, dates and working hours, and the plain numbers that solvers use."""
