"""Finds the names in a config file that YAML would change without a word.

The launcher loads this file by path, so it imports nothing from the package.
"""

import re
from collections.abc import Iterator

import yaml

DECIMAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)")
RETYPED = tuple(f"tag:yaml.org,2002:{kind}" for kind in ("bool", "int", "float", "null"))


def changed(node: yaml.Node, *, may_be_number: bool) -> Iterator[tuple[yaml.Node, str]]:
    if not isinstance(node, yaml.ScalarNode) or node.tag not in RETYPED:
        return
    value = yaml.safe_load(node.value)
    is_number = type(value) in (int, float)
    is_same_number = may_be_number and DECIMAL.fullmatch(node.value) and float(node.value) == value
    if not (is_number and (str(value) == node.value or is_same_number)):
        yield node, f'YAML reads {node.value} as {value}. Put it in quotes: "{node.value}".'


def faults(node: yaml.Node, keys: tuple[str, ...]) -> Iterator[tuple[yaml.Node, str]]:
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            if keys[-2:-1] == ("stages",):  # 8.50 still finds the time point that is spelled so
                yield from changed(item, may_be_number=True)
            yield from faults(item, keys)
    elif isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            name = str(key.value)
            if "datasets" in (*keys, name):
                yield from changed(key, may_be_number=False)
                if name in seen and name != "<<":
                    yield key, f"{name!r} is given twice, and YAML keeps only the last. Merge them."
            seen.add(name)
            yield from faults(value, (*keys, name))


def misread_names(text: str) -> list[str]:
    """What is wrong on which line, for names such as `no`, `010` and `10:30`."""
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError:  # JSON may hold tabs, and its names are always quoted
        return []
    found = faults(root, ()) if root else ()
    return [f"line {node.start_mark.line + 1}: {fault}" for node, fault in found]
