"""When a mode is drawn. The report reads this too, and should not wait for matplotlib to load."""

LEAST_VISIBLE = 0.5  # of a mode, that must lie between cells which the data can tell apart
