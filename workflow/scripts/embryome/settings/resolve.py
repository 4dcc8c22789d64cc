"""Checks a config against the schemas, and fills in each dataset's defaults.

The launcher loads this file by path, so it imports nothing from the package.
"""

import difflib
import json
import re
from collections.abc import Callable, Iterable
from typing import Any

import jsonschema

Tree = dict[str, Any]

SECTIONS = {
    "atlas": (
        "atlas_input",
        "atlas_model",
        "atlas_analysis",
        "atlas_network",
        "atlas_controls",
        "atlas_bridge",
        "atlas_simulation",
    ),
    "lineage": (
        "lineage_input",
        "lineage_geometry",
        "lineage_types",
        "lineage_modes",
        "lineage_power",
        "lineage_simulation",
    ),
}
# The top-level keys that describe the run. Every other one is a default for all datasets.
RUN_KEYS = ("run", "datasets")


class ConfigError(ValueError):
    pass


def load_schemas(read: Callable[[str], Tree]) -> dict[str, Tree]:
    """The schema of the whole config, and of each kind of dataset, from a reader of YAML files."""
    schemas = {"config": read("config.schema.yaml")}
    shared = {
        key: node for key, node in schemas["config"]["properties"].items() if key not in RUN_KEYS
    }
    for kind, files in SECTIONS.items():
        properties: Tree = {}
        for file in ("dataset", *files):
            properties |= read(f"{file}.schema.yaml")["properties"]
        schemas[kind] = {"type": "object", "properties": properties | shared}
    return schemas


def nearest(name: str, known: Iterable[str]) -> str:
    known = sorted(known)
    if match := difflib.get_close_matches(name.lower(), known, n=1):
        return f"Did you mean {match[0]!r}?"
    return f"Choose from: {', '.join(known)}."


def reject_unknown_keys(given: Any, schema: Tree, where: str) -> None:
    if not isinstance(given, dict) or "properties" not in schema:
        return
    for key, value in given.items():
        if key in schema["properties"]:
            reject_unknown_keys(value, schema["properties"][key], f"{where}{key}.")
        elif not schema.get("additionalProperties"):
            hint = nearest(key, schema["properties"])
            raise ConfigError(f"Config: unknown key {where}{key}. {hint}")


def check(given: Tree, schema: Tree, where: str = "") -> None:
    reject_unknown_keys(given, schema, where)
    errors = jsonschema.Draft202012Validator(schema).iter_errors(given)
    if error := jsonschema.exceptions.best_match(errors):
        key = where + ".".join(map(str, error.absolute_path))
        meaning = error.schema.get("description", "") if isinstance(error.schema, dict) else ""
        wants_text = error.validator == "type" and "string" in error.validator_value
        if wants_text and not isinstance(error.instance, dict | list):
            meaning = f"If it is a name, put it in quotes. {meaning}"
        raise ConfigError(f"Config: {key}: {error.message}. {meaning}".strip())


def tidy(given: Any, schema: Tree) -> Any:
    """Reads `5e-4`, which YAML 1.1 takes for text, as the number that it is."""
    if isinstance(given, dict):
        properties = schema.get("properties", {})
        return {key: tidy(value, properties.get(key, {})) for key, value in given.items()}
    if isinstance(given, list):
        return [tidy(value, schema.get("items", {})) for value in given]
    types = schema.get("type", [])
    if isinstance(given, str | float) and "string" not in types:
        try:
            number = float(given)
        except ValueError:
            return given
        if "integer" in types and number.is_integer():
            return int(number)
        if "number" in types:
            return number
    return given


def merge(base: Any, given: Any, schema: Tree) -> Any:
    """Sections merge key by key. Any other value, a free mapping too, replaces the base's."""
    if not (isinstance(base, dict) and isinstance(given, dict) and "properties" in schema):
        return given
    nodes = schema["properties"]
    return base | {
        key: merge(base.get(key), value, nodes.get(key, {})) for key, value in given.items()
    }


def with_defaults(given: Tree, schema: Tree, preset: str) -> Tree:
    """A section whose default is null stays null unless it is given."""
    filled = dict(given)
    for key, node in schema["properties"].items():
        default: Any = {} if "properties" in node else None
        default = node.get("presets", {}).get(preset, node.get("default", default))
        value = given.get(key, default)
        is_section = isinstance(value, dict) and "properties" in node
        filled[key] = with_defaults(value, node, preset) if is_section else value
    return filled


def own_settings(
    name: str, defined: Tree, built_in: Tree, schemas: dict[str, Tree], heirs: tuple[str, ...] = ()
) -> Tree:
    """A dataset's checked settings, on top of those of the dataset that it extends.

    A built-in name always means the built-in dataset, so that one can be extended under its name.
    """
    given, where = defined[name], f"datasets.{name}."
    base: Tree = {}
    if (parent := given.get("extends")) is not None:
        if not isinstance(parent, str) or parent not in defined:
            hint = nearest(str(parent), defined)
            raise ConfigError(f"Config: {where}extends: no dataset is {parent!r}. {hint}")
        if parent in (*heirs, name) and parent not in built_in:
            circle = " extends ".join([*heirs, name, parent])
            raise ConfigError(f"Config: {where}extends goes in a circle: {circle}.")
        among = built_in if parent in built_in else defined
        base = own_settings(parent, among, built_in, schemas, (*heirs, name))
    kind = given.get("kind", base.get("kind"))
    if kind not in tuple(SECTIONS):
        hint = f" To change the built-in dataset, add `extends: {name}`." * (name in built_in)
        raise ConfigError(f"Config: {where}kind must be atlas or lineage.{hint}")
    given = tidy(given, schemas[kind])
    check(given, schemas[kind], where)
    return merge(base, given, schemas[kind])


def without_copied_config(merged: Tree, command_line: Tree, shipped: Tree) -> Tree:
    """Snakedeploy copies the shipped config, and Snakemake merges `--configfile` into that copy.

    The copy must neither choose what runs, nor leak into a dataset of the same name.
    """
    datasets, own = merged.get("datasets"), command_line.get("datasets", {})
    if not (isinstance(datasets, dict) and isinstance(own, dict) and own.keys() <= datasets.keys()):
        return merged
    whole = {
        name: given
        for name, given in own.items()
        if isinstance(given, dict) and given.keys() & {"kind", "extends"}
    }
    user = merged | {"datasets": datasets | whole}
    if "run" not in command_line and user.get("run") in (None, shipped["run"]):
        added = [name for name in datasets if datasets[name] != shipped["datasets"].get(name)]
        if own or "run" not in user:
            user["run"] = list(dict.fromkeys([*added, *own])) or shipped["run"]
    return user


def resolve(user: Tree, shipped: Tree, schemas: dict[str, Tree]) -> tuple[list[str], Tree]:
    """The datasets to build by default, and every dataset's full settings."""
    # Settings reach the steps as JSON, so keys are text from here on.
    user, shipped = json.loads(json.dumps([user, shipped], default=str))
    if isinstance(user.get("run"), str):
        user["run"] = [user["run"]]
    user = tidy(user, schemas["config"])
    check(user, schemas["config"])
    top = merge(shipped, user, schemas["config"])
    shared = {key: value for key, value in top.items() if key not in RUN_KEYS}

    datasets, defined = {}, shipped["datasets"] | user.get("datasets", {})
    for name in defined:
        own = own_settings(name, defined, shipped["datasets"], schemas)
        schema = schemas[own["kind"]]
        preset = own.get("preset", schema["properties"]["preset"]["default"])
        settings = with_defaults(merge(shared, own, schema), schema, preset)
        settings["simulated"] |= settings["simulate"] is not None
        if settings["kind"] == "lineage":
            settings["copies"] = settings["sides"] if settings["symmetric"] else 1
            is_table = re.search(r"\.(tsv|csv|txt)(\.gz)?$", settings["gene_names"] or "", re.I)
            settings["gene_table"] = settings["gene_names"] if is_table else None
            settings["gene_names"] = None if is_table else settings["gene_names"]
        elif settings["controls"]["training_seeds"] is None:
            steps = () if settings["pretrained"] else (1, 2)
            settings["controls"]["training_seeds"] = [settings["seed"] + step for step in steps]
        datasets[name] = settings

    run = user.get("run") or list(user.get("datasets", {})) or shipped["run"]
    for name in run:
        if name not in datasets:
            raise ConfigError(f"Config: run: no dataset is {name!r}. {nearest(name, datasets)}")
    return run, datasets


def chosen_settings(settings: Tree, keys: Iterable[str]) -> Tree:
    """Only these keys. One with dots, such as `training.epochs`, takes a part of its section."""
    chosen: Tree = {}
    for key in keys:
        *sections, leaf = key.split(".")
        given, target = settings, chosen
        for section in sections:
            given, target = given[section], target.setdefault(section, {})
        target[leaf] = given[leaf]
    return chosen
