# The atlases whose counts are simulated.

SIMULATED_ATLASES = datasets_where(
    lambda settings: settings["kind"] == "atlas" and settings["simulate"] is not None
)
