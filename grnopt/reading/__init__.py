"""Expression tables, priors and gold standards, as people really save them."""
