"""Digests of the code that a step runs, blind to comments, docstrings, layout and plumbing.

The launcher loads this file by path, so it imports nothing from the package.
"""

import ast
import hashlib
from collections.abc import Callable, Iterable
from typing import NamedTuple

DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)
# These move data about or word a message, and decide no number. An edit there reruns nothing.
PLUMBING = (
    "embryome.arrays",
    "embryome.errors",
    "embryome.gpus",
    "embryome.inputs.messages",
    "embryome.model.cards",
    "embryome.progress",
    "embryome.steps.job",
    "embryome.store",
    "embryome.tables",
    "embryome.terminal",
)


class ParsedModule(NamedTuple):
    code: str
    imports: list[str]


def is_plumbing(name: str) -> bool:
    return any(f"{name}.".startswith(f"{module}.") for module in PLUMBING)


def parse(source: str) -> ParsedModule:
    tree = ast.parse(source)
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            imports += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, DOCUMENTED) and ast.get_docstring(node) is not None:
            del node.body[0]
    own = [name for name in imports if name.startswith("embryome.")]
    return ParsedModule(ast.unparse(tree), own)


class CodeDigests:
    def __init__(self, read: Callable[[str], str | None]) -> None:
        """`read` gives a module's source from its dotted name, or None if there is none."""
        self.read = read
        self.modules: dict[str, ParsedModule | None] = {}

    def module(self, name: str) -> ParsedModule | None:
        if name not in self.modules:
            is_member = self.modules.get(name.rpartition(".")[0]) is not None
            source = None if is_member else self.read(name)
            self.modules[name] = None if source is None else parse(source)
        return self.modules[name]

    def reached(self, names: Iterable[str]) -> dict[str, str]:
        """The code of these modules, and of all that they import from the package."""
        code: dict[str, str] = {}
        waiting = list(names)
        for name in waiting:
            if name not in code and (module := self.module(name)):
                code[name] = module.code
                waiting += module.imports
        return code

    def of(self, *names: str) -> str:
        code = [item for item in sorted(self.reached(names).items()) if not is_plumbing(item[0])]
        return hashlib.sha256(repr(code).encode()).hexdigest()[:16]
