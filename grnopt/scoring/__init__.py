"""How well a topology explains the data: the problem, models, scorers and objectives."""
