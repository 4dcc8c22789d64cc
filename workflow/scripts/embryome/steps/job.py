"""What a step is given: its files, wildcards and settings."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TextIO

from embryome.terminal import fresh_line


@dataclass(frozen=True)
class Files:
    """A rule's named inputs or outputs."""

    named: dict[str, str | list[str]]

    def __getitem__(self, name: str) -> Path:
        if len(paths := self.all(name)) != 1:
            raise KeyError(f"the rule has {len(paths)} files named {name!r}, not one")
        return paths[0]

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.named if self.all(name))

    def get(self, name: str) -> Path | None:
        return self[name] if self.all(name) else None

    def with_prefix(self, prefix: str) -> dict[str, Path]:
        return {name.removeprefix(prefix): self[name] for name in self if name.startswith(prefix)}

    def all(self, name: str) -> list[Path]:
        paths = self.named.get(name, [])
        return [Path(path) for path in ([paths] if isinstance(paths, str) else paths)]


@dataclass(frozen=True)
class Job:
    step: str
    input: Files
    output: Files
    wildcards: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    threads: int = 1
    code: str = ""
    draws: str | None = None
    console: TextIO = field(default_factory=lambda: sys.stdout)

    @classmethod
    def from_description(cls, description: dict[str, Any], *, console: TextIO) -> Self:
        files: dict[str, Any] = {side: Files(description[side]) for side in ("input", "output")}
        return cls(**(description | files), console=console)

    @property
    def prefix(self) -> str:
        return f"[{self.wildcards.get('dataset', self.step)}] "

    def tell(self, message: str) -> None:
        """Writes to both the log and the console."""
        print(message, file=sys.stderr)
        print(f"{fresh_line(self.console)}{self.prefix}{message}", file=self.console)
