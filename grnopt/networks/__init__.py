"""Boolean networks: rules, simulation and attractors."""
