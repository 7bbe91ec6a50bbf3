"""Today's plan from yesterday's: what is finished, what is running, and what stays."""
