"""Digests of the code that a step runs, blind to comments, docstrings and layout.

The launcher loads this file by path, so it imports nothing from the package.
"""

import ast
import hashlib
from collections.abc import Callable
from typing import NamedTuple

DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)


class Module(NamedTuple):
    code: str
    imports: list[str]


def parse(source: str) -> Module:
    tree = ast.parse(source)
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            imports += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, DOCUMENTED) and ast.get_docstring(node) is not None:
            del node.body[0]
    return Module(ast.unparse(tree), [name for name in imports if name.startswith("embryome.")])


class CodeDigests:
    def __init__(self, read: Callable[[str], str | None]) -> None:
        """`read` gives a module's source from its dotted name, or None if there is none."""
        self.read = read
        self.modules: dict[str, Module | None] = {}

    def module(self, name: str) -> Module | None:
        if name not in self.modules:
            is_member = self.modules.get(name.rpartition(".")[0]) is not None
            source = None if is_member else self.read(name)
            self.modules[name] = None if source is None else parse(source)
        return self.modules[name]

    def of(self, *names: str) -> str:
        """One digest for these modules and all that they import from the package."""
        code: dict[str, str] = {}
        waiting = list(names)
        for name in waiting:
            if name not in code and (module := self.module(name)):
                code[name] = module.code
                waiting += module.imports
        return hashlib.sha256(repr(sorted(code.items())).encode()).hexdigest()[:16]
