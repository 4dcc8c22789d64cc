# Finds the workflow's own files, and resolves the config.

import functools
import re
import runpy
from pathlib import Path

import yaml
from snakemake.exceptions import WorkflowError
from snakemake.sourcecache import LocalSourceFile

RULES = workflow.current_basedir
IS_LOCAL = isinstance(RULES, LocalSourceFile)


@functools.cache
def project_file(path):
    """A file of the workflow, wherever it runs from."""
    if IS_LOCAL:
        return Path(RULES.get_path_or_uri(secret_free=True)).parents[1] / path
    # Snakemake's own copy of a remote file may change its folder, and even its name, between runs.
    content = Path(workflow.source_path(f"../../{path}")).read_bytes()
    copy = Path(".snakemake", "embryome", path).absolute()
    if not copy.exists() or copy.read_bytes() != content:
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
    return copy


def package_file(path):
    """A file of the Python package. In a wheel, the package holds the workflow."""
    in_checkout = project_file(f"workflow/scripts/embryome/{path}")
    if project_file("workflow/scripts/embryome/errors.py").exists():
        return in_checkout
    return project_file("workflow").parents[1] / path


def resource(name):
    return str(project_file(f"resources/{name}"))


def env(name):
    return str(project_file(f"envs/{name}.yaml"))


def read_project_yaml(path):
    return yaml.safe_load(project_file(path).read_text(encoding="utf-8"))


def launcher_module(path):
    """Loaded by path, so that the launcher needs no installed copy of the package."""
    return runpy.run_path(str(package_file(path)))


SETTINGS = launcher_module("settings/resolve.py")


def refuse_misread_names():
    misread_names = launcher_module("settings/yaml_names.py")["misread_names"]
    for path in filter(Path.is_file, map(Path, workflow.configfiles)):
        for fault in misread_names(path.read_text("utf-8")):
            raise WorkflowError(f"Config: {path}, {fault}")


def resolve_config():
    refuse_misread_names()
    shipped, typed = read_project_yaml("config/config.yaml"), workflow.config_settings
    schemas = SETTINGS["load_schemas"](lambda name: read_project_yaml(f"workflow/schemas/{name}"))
    own = SETTINGS["without_copied_config"](config, typed.overwrite_config, shipped)
    try:
        run, datasets = SETTINGS["resolve"](own, shipped, schemas)
    except SETTINGS["ConfigError"] as error:
        raise WorkflowError(str(error)) from None
    conflicts = launcher_module("settings/conflicts.py")["conflicts"]
    for name, settings in datasets.items():
        for conflict in conflicts(settings):
            raise WorkflowError(f"Config: datasets.{name}: {conflict}")
    return run, datasets


RUN, DATASETS = resolve_config()


def any_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def datasets_where(condition):
    """A wildcard constraint that matches the datasets whose settings meet the condition."""
    return any_of(name for name, settings in DATASETS.items() if condition(settings))


ATLASES = datasets_where(lambda settings: settings["kind"] == "atlas")
LINEAGES = datasets_where(lambda settings: settings["kind"] == "lineage")


wildcard_constraints:
    dataset=datasets_where(lambda settings: True),
    stage=r"[^/]+",
    part=r"\d+",
    seed=r"\d+",
    embryos=r"[1-9]\d*",
    digest="[0-9a-f]{10}",
