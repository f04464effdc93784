"""What goes in: the experiment and the prior."""
