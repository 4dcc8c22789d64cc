"""Promises that the backbone relies on, and that no other tool checks."""

import ast
import re
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

PROJECT = Path(__file__).parents[3]
SCRIPTS = PROJECT / "workflow/scripts"
TREES = {
    ".".join(path.relative_to(SCRIPTS).with_suffix("").parts): ast.parse(path.read_text())
    for path in (SCRIPTS / "embryome").rglob("*.py")
}
RULES = {
    match["name"]: match["body"]
    for path in (PROJECT / "workflow/rules").glob("*.smk")
    for match in re.finditer(
        r"^(?:rule|checkpoint) (?P<name>\w+):\n(?P<body>(?: .*\n)+)", path.read_text(), re.M
    )
}
PYPI_NAMES = {
    "matplotlib-base": "matplotlib",
    "python-igraph": "igraph",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
    "cycler": "matplotlib",
    "mpl_toolkits": "matplotlib",
}


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "the code digest follows absolute imports only"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
            yield node.module


def libraries_behind(*modules):
    found = list(modules)
    for name in found:
        found += {*imported(TREES[name])} - {*found} if name in TREES else []
    names = {name.split(".")[0] for name in found} - {*sys.stdlib_module_names, "embryome"}
    return {PYPI_NAMES.get(name, name) for name in names}


def pins(env):
    listed = yaml.safe_load((PROJECT / f"envs/{env}.yaml").read_text())["dependencies"]
    specs = [
        spec for item in listed for spec in (item["pip"] if isinstance(item, dict) else [item])
    ]
    pairs = [re.split("=+", spec) for spec in specs if spec != "pip"]
    return {PYPI_NAMES.get(name, name): version for name, version in pairs}


def jitted(tree):
    return [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef)
        and any("jit" in ast.unparse(d) for d in node.decorator_list)
    ]


@pytest.mark.parametrize("env", ["science", "torch", "star"])
def test_the_envs_pin_versions_that_the_package_accepts(env):
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    texts = [*project["dependencies"], "python" + project["requires-python"]]
    accepted = {each.name: each.specifier for each in map(Requirement, texts)}
    for name, version in pins(env).items():
        assert name == "star" or version in accepted[name], name


def test_each_rule_is_complete_and_its_env_holds_what_it_imports():
    runs = {name: body for name, body in RULES.items() if "shell:" in body}
    assert len(runs) > 30
    for name, body in runs.items():
        for directive in ("log:", "benchmark:", "resources:", "conda:"):
            assert directive in body, f"{name} has no {directive}"
        modules = [f"embryome.steps.{step}" for step in re.findall(r'step\(\s*"([\w.]+)"', body)]
        for figure in re.findall(r'\bfigure\(\s*"(\w+)"', body):
            modules += ["embryome.steps.figure", f"embryome.figures.{figure}"]
        assert {*modules} <= TREES.keys(), name
        env = re.search(r'env\("(\w+)"', body)[1]
        assert not libraries_behind("embryome.steps.job", *modules) - pins(env).keys(), name


def test_the_science_needs_no_snakemake():
    assert "snakemake" not in libraries_behind(*TREES)


def test_a_compiled_function_uses_nothing_from_another_file():
    """numba's cache would keep the old code after an edit there."""
    for module, tree in TREES.items():
        foreign = {
            alias.asname or alias.name
            for node in ast.walk(tree)
            if isinstance(node, ast.ImportFrom) and node.module.startswith("embryome")
            for alias in node.names
        }
        for function in jitted(tree):
            nodes = [node for statement in function.body for node in ast.walk(statement)]
            used = {node.id for node in nodes if isinstance(node, ast.Name)}
            assert not used & foreign, f"{module}.{function.name}"


def test_the_profile_sends_just_the_gpu_rules_to_the_gpu_partition():
    text = "".join(path.read_text() for path in (PROJECT / "workflow/rules").glob("*.smk"))
    parents = {child: parent for parent, child in re.findall(r"use rule (\w+) as (\w+)", text)}
    rules = RULES | {child: RULES[parent] for child, parent in parents.items()}
    profile = yaml.safe_load((PROJECT / "profiles/slurm/config.yaml").read_text())
    assert {*profile["set-resources"]} == {name for name in rules if "gpu=True" in rules[name]}
