"""Algorithm selection: tables of features and costs, and how picks are scored."""
