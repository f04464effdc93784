"""Who regulates whom: the space that searchers explore and scorers are given."""
