"""Networks that build a schedule themselves."""
