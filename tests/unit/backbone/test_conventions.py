"""Promises that the backbone relies on, and that no other tool checks."""

import ast
import re
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

import embryome
from embryome import cli
from embryome.display import PHASE_OF
from embryome.figures.catalogue import FIGURES

PROJECT = Path(__file__).parents[3]
SCRIPTS = PROJECT / "workflow/scripts"
TREES = {
    ".".join(path.relative_to(SCRIPTS).with_suffix("").parts): ast.parse(path.read_text())
    for path in (SCRIPTS / "embryome").rglob("*.py")
}
RULE_TEXT = "".join(path.read_text() for path in (PROJECT / "workflow/rules").rglob("*.smk"))
RULES = {
    match["name"]: (match["parent"], match["body"])
    for match in re.finditer(
        r"^(?:rule|checkpoint|use rule (?P<parent>\w+) as) (?P<name>\w+).*:\n(?P<body>(?: .*\n)+)",
        RULE_TEXT,
        re.M,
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


def inherited(name, directive):
    parent, body = RULES[name]
    own = re.search(rf"^    {directive}:.*\n(?:        .*\n)*", body, re.M)
    return own[0] if own else inherited(parent, directive) if parent else ""


JOBS = [name for name in RULES if inherited(name, "output")]


def test_each_rule_has_its_own_log_and_its_env_holds_what_it_imports():
    assert len(JOBS) > 30
    assert len({inherited(name, "log") for name in JOBS}) == len(JOBS)
    for name in JOBS:
        assert inherited(name, "resources"), name
        steps = re.findall(r'step\(\s*"([\w.]+)"', inherited(name, "params"))
        modules = [f"embryome.steps.{step}" for step in steps]
        assert {*modules} <= TREES.keys(), name
        env = re.search(r'env\("(\w+)"', inherited(name, "conda"))[1]
        assert not libraries_behind("embryome.steps.job", *modules) - pins(env).keys(), name
    drawn = [
        f"embryome.figures.{each.module}" for kind in FIGURES.values() for each in kind.values()
    ]
    assert not libraries_behind("embryome.steps.figure", *drawn) - pins("science").keys()


def test_rules_name_files_by_path_and_each_checkpoint_has_one_output():
    assert not re.findall(r"\brules\.\w+", RULE_TEXT)
    for name in re.findall(r"^checkpoint (\w+)", RULE_TEXT, re.M):
        assert inherited(name, "output").count("results/") == 1, name


@pytest.mark.parametrize(
    ("room", "forbidden"),
    [("", "steps"), ("atlas", "lineage"), ("maxent", "lineage"), ("lineage", "atlas")],
)
def test_imports_flow_one_way(room, forbidden):
    for module, tree in TREES.items():
        if module.startswith(f"embryome.{room}"):
            found = {name for name in imported(tree) if name.startswith(f"embryome.{forbidden}.")}
            is_step = module.startswith("embryome.steps.")
            assert not {name for name in found if not (is_step and ".steps.job" in name)}, module


def test_a_class_name_means_one_thing():
    nodes = [node for tree in TREES.values() for node in ast.walk(tree)]
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_importing_the_package_imports_nothing_else():
    code = (
        "import sys; before = set(sys.modules); import embryome; "
        "print(*(name for name in set(sys.modules) - before "
        "if name.partition('.')[0] not in sys.stdlib_module_names))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=SCRIPTS, text=True)
    assert printed.split() == ["embryome"]
    assert all(getattr(embryome, name).__doc__ for name in embryome.__all__)


def test_the_command_gives_our_version(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["embryome", "--version"])
    cli.main()
    assert capsys.readouterr().out == f"embryome {embryome.__version__}\n"


def test_the_science_needs_no_snakemake():
    science = TREES.keys() - {"embryome.__main__", "embryome.cli", "embryome.display"}
    assert not {name for name in libraries_behind(*science) if "snakemake" in name}


def test_each_phase_of_the_display_names_rules_that_exist():
    assert not PHASE_OF.keys() - RULES.keys()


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
    profile = yaml.safe_load((PROJECT / "profiles/slurm/config.yaml").read_text())
    on_gpu = {name for name in JOBS if "gpu=True" in inherited(name, "resources")}
    assert {*profile["set-resources"]} == on_gpu
