"""Which topologies are tried: searchers, the task that holds them to limits, and rounds."""
