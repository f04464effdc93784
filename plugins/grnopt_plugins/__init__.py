"""The built-in plugins. Each is found by entry point and uses only public names."""
