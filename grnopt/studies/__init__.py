"""Study files: the arguments of `compare`, written in TOML."""
