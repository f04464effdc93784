"""`evaluate`: a result against the true network."""


def evaluate() -> None:
    raise NotImplementedError
