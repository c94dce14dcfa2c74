"""Every kind of series as trials, read a piece at a time."""
