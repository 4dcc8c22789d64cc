import copy
import runpy
from pathlib import Path

import jsonschema
import pytest
import yaml
from snakemake.utils import update_config

from embryome.errors import InputError
from embryome.settings.conflicts import conflicts
from embryome.settings.defaults import dataset_settings
from embryome.settings.resolve import ConfigError, load_schemas, resolve, without_copied_config
from embryome.settings.yaml_names import misread_names

PROJECT = Path(__file__).parents[3]
SCHEMAS = load_schemas(
    lambda name: yaml.safe_load((PROJECT / "workflow/schemas" / name).read_text())
)
SHIPPED = yaml.safe_load((PROJECT / "config/config.yaml").read_text())
MINE = "datasets: {mine: {extends: simulated-ascidian, %s}}"


def resolved(text):
    return resolve(yaml.safe_load(text), SHIPPED, SCHEMAS)


def leaves(schema, path=""):
    for key, node in schema["properties"].items():
        if "properties" in node:
            yield from leaves(node, f"{path}{key}.")
        else:
            yield path + key, node


def test_the_default_run_is_the_two_simulated_datasets():
    run, datasets = resolved("{}")
    assert run == ["simulated-atlas", "simulated-ascidian"]
    assert all(datasets[name]["simulated"] for name in run)


def test_a_config_with_its_own_datasets_runs_those():
    assert resolved(MINE % "seed: 1")[0] == ["mine"]
    assert resolved("run: simulated-atlas")[0] == ["simulated-atlas"]


def test_a_dataset_stands_alone_even_under_a_built_in_name():
    text = "datasets: {simulated-ascidian: {kind: lineage, counts: a.csv, cells: b.tsv}}"
    settings = resolved(text)[1]["simulated-ascidian"]
    assert (settings["simulate"], settings["geometry"]) == (None, None)
    assert settings["preset"] == "standard"
    assert not settings["simulated"]


def test_a_standard_lineage_has_the_papers_sizes():
    text = "datasets: {mine: {extends: simulated-ascidian, preset: %s}}"
    standard, paper = (resolved(text % preset)[1]["mine"] for preset in ("standard", "paper"))
    assert standard | {"preset": "paper"} == paper


def test_zebrahub_follows_the_paper():
    assert resolved("run: zebrahub")[1]["zebrahub"]["preset"] == "paper"


def test_sections_merge_but_free_mappings_replace():
    settings = resolved(MINE % "simulate: {embryos: {8: 3}}")[1]["mine"]
    assert settings["simulate"]["embryos"] == {"8": 3}
    assert settings["simulate"]["genes"] == 2000
    assert resolved(MINE % "preset: paper")[1]["mine"]["simulate"]["genes"] == 15000


def test_a_dataset_extends_any_other():
    text = """datasets:
      c: {extends: b, training: {epochs: 1}}
      b: {extends: a, seed: 2}
      a: {kind: atlas, counts: a.h5ad, seed: 1, training: {batch_size: 8}}"""
    settings = resolved(text)[1]["c"]
    assert (settings["counts"], settings["seed"]) == ("a.h5ad", 2)
    assert (settings["training"]["epochs"], settings["training"]["batch_size"]) == (1, 8)


def test_python_has_the_workflows_defaults_and_checks():
    text = "datasets: {mine: {kind: atlas, counts: adata, preset: small, seed: 3}}"
    assert dataset_settings("atlas", preset="small", seed=3) == resolved(text)[1]["mine"]
    with pytest.raises(InputError, match=r"^unknown key training.epoch. Did you mean 'epochs'"):
        dataset_settings("atlas", training={"epoch": 3})


def test_a_dataset_overrides_the_top_level():
    datasets = resolved("seed: 4\nfigures: {dpi: 90}\n" + MINE % "figures: {font_size: 9}")[1]
    assert datasets["mine"]["seed"] == 4
    assert datasets["mine"]["figures"] == {"dpi": 90, "font_size": 9}
    assert datasets["simulated-atlas"]["figures"] == {"dpi": 90, "font_size": 7}


def test_numbers_may_have_exponents():
    settings = resolved(MINE % "simulate: {noise: 5e-2, genes: 1e3}")[1]["mine"]["simulate"]
    assert (settings["noise"], repr(settings["genes"])) == (0.05, "1000")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sede: 1", "unknown key sede. Did you mean 'seed'"),
        (MINE % "simulate: {gens: 5}", "datasets.mine.simulate.gens. Did you mean 'genes'"),
        (MINE % "cell_types: {candidates: 300}", "unknown key datasets.mine.cell_types.candidates"),
        (MINE % "simulate: {missing: 2}", "datasets.mine.simulate.missing: .* maximum"),
        (MINE % "columns: {embryo: 7}", "embryo: 7 is not of type .* put it in quotes"),
        ("datasets: {a: {kind: atlas, stages: {early: [no]}}}", "put it in quotes"),
        ("run: [simulated-atlass]", "Did you mean 'simulated-atlas'"),
        ("datasets: {simulated-atlas: {seed: 1}}", "add `extends: simulated-atlas`"),
        ("datasets: {mine: {extends: simulated}}", "no dataset is 'simulated'"),
        ("datasets: {a: {extends: b}, b: {extends: a}}", "a extends b extends a"),
        ("datasets: {../up: {kind: atlas}}", "name may hold letters"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(ConfigError, match=message):
        resolved(text)


@pytest.mark.parametrize("kind", ["atlas", "lineage"])
def test_every_setting_is_described_and_its_defaults_are_valid(kind):
    for key, node in leaves(SCHEMAS[kind]):
        assert node.get("description"), key
        for value in [node.get("default"), *node.get("presets", {}).values()]:
            if value is not None:
                jsonschema.validate(value, node)


def test_the_documented_settings_are_those_of_the_schemas():
    script = runpy.run_path(str(PROJECT / "config/render_readme.py"))
    assert script["README"].read_text() == script["rendered"](), "run config/render_readme.py"


def test_the_template_and_the_documented_example_are_valid():
    assert resolved((PROJECT / "config/template.yaml").read_text())[0] == ["my-atlas", "my-embryos"]
    example = (PROJECT / "config/README.md").read_text().split("```")[1].removeprefix("yaml")
    assert resolved(example)[1]["mine"]["training"]["epochs"] == 20


@pytest.mark.parametrize(
    ("parent", "settings", "message"),
    [
        ("ascidian", "sides: 1, symmetric: false", "needs `symmetric: true`"),
        ("ascidian", "shuffles: {replicates: 19, alpha: 0.01}", "too low for any p"),
        ("ascidian", "reads: cells", "needs `cells`"),
        ("ascidian", "archive: {cell: {pattern: '('}}", "not a regular expression"),
        ("atlas", "simulate: null", "needs `counts`"),
        ("atlas", "model: {width: 50, heads: 3}", "multiple of `heads`"),
        ("atlas", "search: {space: {heads: [5]}}", "`search.space.width`"),
        ("atlas", "perturbation: {focus_stage: mid}", "no stage is 'mid'"),
        ("atlas", "controls: {training_seeds: [0]}", "own seed"),
        ("atlas", "enrichment: {min_size: 50, max_size: 20}", "no set would be tested"),
    ],
)
def test_settings_that_do_not_fit_together_are_named(parent, settings, message):
    datasets = resolved(f"datasets: {{mine: {{extends: simulated-{parent}, {settings}}}}}")[1]
    assert message in next(conflicts(datasets.pop("mine")))
    assert not [conflict for built_in in datasets.values() for conflict in conflicts(built_in)]


@pytest.mark.parametrize(
    ("stages", "reading"),
    [
        ("{early: [010]}", "010 as 8"),
        ("{early: [10:30]}", "10:30 as 630"),
        ("{early: [8_5]}", "8_5 as 85"),
        ("{early: [no]}", "no as False"),
        ("{on: [a]}", "on as True"),
        ("{1.10: [a]}", "1.10 as 1.1"),
        ("{early: [a], early: [b]}", "'early' is given twice"),
        ("{early: ['010', '10:30', 'no', 8.50, 06, 24, 1e3, 2024-01-01], 2: [a]}", None),
    ],
)
def test_a_name_that_yaml_would_change_is_pointed_out(stages, reading):
    faults = misread_names(f"datasets:\n  mine:\n    stages: {stages}\n    round_counts: no")
    assert [fault.startswith("line 3") and reading in fault for fault in faults] == [True] * bool(
        reading
    )


def deployed(text, *, copied=SHIPPED):
    """What runs when `--configfile` is merged into a copy of the shipped config."""
    merged, own = copy.deepcopy(copied), yaml.safe_load(text)
    update_config(merged, own)
    return resolve(without_copied_config(merged, own, SHIPPED), SHIPPED, SCHEMAS)


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        MINE % "seed: 1",
        "run: [simulated-atlas, simulated-ascidian]\n" + MINE % "seed: 1",
        "datasets: {zebrahub: {extends: zebrahub, stages: {all: [10hpf]}}}",
        "datasets: {ciona16: {kind: lineage, counts: a.csv, cells: b.csv}}",
    ],
)
def test_a_deployed_copy_of_the_config_changes_nothing(text):
    assert deployed(text) == deployed(text, copied={}) == resolved(text)


def test_a_run_that_the_user_wrote_into_the_copy_is_kept():
    assert deployed(MINE % "seed: 1", copied=SHIPPED | {"run": ["ciona16"]})[0] == ["ciona16"]
