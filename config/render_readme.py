"""Rewrites the tables of README.md from the schemas: `python config/render_readme.py`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from embryome.settings.resolve import SECTIONS

README = Path(__file__).with_name("README.md")
SCHEMAS = README.parents[1] / "workflow" / "schemas"
MARKER = "<!-- render_readme.py writes the rest from workflow/schemas/. -->\n"


def shown(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value).replace('"', "")
    return "" if value in (None, "") else f"`{text}`"


def rows(schema: dict[str, Any], path: str = "") -> Iterator[list[str]]:
    for key, node in schema["properties"].items():
        if "description" in node:
            values = node.get("default"), *map(node.get("presets", {}).get, ("small", "paper"))
            yield [f"`{path}{key}`", *map(shown, values), " ".join(node["description"].split())]
        if "properties" in node:
            yield from rows(node, f"{path}{key}.")


def table(name: str) -> str:
    schema = yaml.safe_load((SCHEMAS / f"{name}.schema.yaml").read_text(encoding="utf-8"))
    lines = [["Key", "Default", "`small`", "`paper`", "Meaning"], ["---"] * 5, *rows(schema)]
    cells = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    title = name.replace("_", ": ", 1).capitalize()
    return f"## {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in cells)


def rendered() -> str:
    introduction = README.read_text(encoding="utf-8").partition(MARKER)[0]
    names = ["config", "dataset", *(name for names in SECTIONS.values() for name in names)]
    return "\n".join([introduction + MARKER, *map(table, names)])


if __name__ == "__main__":
    README.write_text(rendered(), encoding="utf-8")
