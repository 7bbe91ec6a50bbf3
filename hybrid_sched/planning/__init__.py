"""A planner's files: job tables in, schedules out, in their own names, units and dates."""
