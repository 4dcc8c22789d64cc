"""The line that notes and bars share."""

from typing import TextIO


def fresh_line(stream: TextIO) -> str:
    """What clears a bar from the terminal's line, before other text is written there."""
    return "\r\033[K" * stream.isatty()
