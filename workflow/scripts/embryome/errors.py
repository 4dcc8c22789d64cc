"""Errors that are the user's to fix."""


class InputError(ValueError):
    """A fault in the data or the config. The message names the cause and the fix."""
