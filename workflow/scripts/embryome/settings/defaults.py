"""The workflow's settings for a caller in Python, with the same defaults and checks."""

import functools
import json
from pathlib import Path
from typing import Any

import yaml

from embryome.errors import InputError
from embryome.settings.conflicts import conflicts
from embryome.settings.project import project_folder
from embryome.settings.resolve import ConfigError, Tree, load_schemas, resolve

NAME = "adata"


@functools.cache
def schemas() -> dict[str, Tree]:
    folder = project_folder() / "workflow" / "schemas"
    return load_schemas(lambda name: yaml.safe_load(Path(folder, name).read_bytes()))


def plain(value: Any) -> Any:
    """NumPy's numbers and arrays, pandas' lists and paths, as a config would hold them."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def dataset_settings(kind: str, /, **given: Any) -> Tree:
    """Every setting of one dataset. `given` has the config's keys, with sections as dicts.

    >>> dataset_settings("atlas", preset="small", training={"epochs": 2})["model"]["width"]
    96
    """
    dataset = {"kind": kind, "counts": NAME} | json.loads(json.dumps(given, default=plain))
    try:
        settings = resolve({"datasets": {NAME: dataset}}, {"datasets": {}}, schemas())[1][NAME]
    except ConfigError as error:
        message = str(error).removeprefix("Config: ").replace(f"datasets.{NAME}.", "")
        raise InputError(message) from None
    for conflict in conflicts(settings):
        raise InputError(conflict)
    return settings
