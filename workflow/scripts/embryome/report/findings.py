"""A few plain sentences on what a run found, and on how far to trust it."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from embryome.claims.verdicts import NOT_SUPPORTED, NOT_TESTED, SUPPORTED, UNDERPOWERED, counted
from embryome.inputs.messages import some
from embryome.model.gate import rival_in, rival_warning
from embryome.replicates import has_embryos, replicate_note

Tables = Mapping[str, pd.DataFrame]
OUTCOMES = {
    SUPPORTED: "supported",
    NOT_SUPPORTED: "not supported",
    UNDERPOWERED: "left open by too little data",
    NOT_TESTED: "not tested",
}


class Findings(NamedTuple):
    found: list[str]
    supported: list[str]  # the claims
    trust: list[str]


def atlas_size(tables: Tables) -> str:
    cells = tables["cells"][tables["quality"]["kept"].to_numpy(bool)]
    embryos = {"embryos": cells["embryo"].nunique()} if has_embryos(cells) else {}
    return counted(cells=len(cells), time_points=cells["time"].nunique(), **embryos)


def lineage_size(tables: Tables) -> str:
    embryos = tables["embryos"]
    stages = embryos["stage"].nunique()
    return counted(cells=embryos["n_cells"].sum(), embryos=len(embryos), stages=stages)


def atlas_findings(tables: Tables) -> Iterator[str]:
    yield f"The analysis used {atlas_size(tables)}."
    if not rival_warning(quality := dict(tables["model_quality"].itertuples(index=False))):
        yield f"On held-out cells, the model's loss is below that of {rival_in(quality).name}."
    if "programmes" in tables and len(programmes := tables["programmes"]):
        yield (
            f"Genes that vary together form {counted(programmes=len(programmes))}, of which the "
            f"largest is {programmes['name'].iloc[0]!r}."
        )
    if "knockout_summary" in tables:
        tests = tables["knockout_summary"]
        hits = tests.loc[tests["down"] + tests["up"] > 0, "knockout"].unique().tolist()
        yield (
            f"Predicted changes beat the controls for the knockout of {some(hits)}."
            if hits
            else "No knockout has a predicted change that beats the controls."
        )


def lineage_findings(tables: Tables) -> Iterator[str]:
    yield f"The analysis used {lineage_size(tables)}."
    for stage in tables["stage_plan"].to_dict("records"):
        if not stage["pcs"]:
            outcome = "there was too little to test whether"
        else:
            outcome = "the data show that" if stage["signal"] else "the data do not show that"
        yield f"At {stage['stage']} cells, {outcome} the cells of an embryo vary together."


def doubts(tables: Tables, settings: Mapping[str, Any]) -> Iterator[str]:
    if settings["simulated"]:
        yield "The data are simulated, so nothing here is a finding about a real embryo."
    if settings["kind"] == "atlas":
        if warning := rival_warning(dict(tables["model_quality"].itertuples(index=False))):
            yield f"{warning} Treat all that comes from it with doubt."
        if note := replicate_note(tables["cells"]):
            yield note
        yield "Networks and knockouts show which genes vary together, and not what regulates what."
    else:
        for stage in tables["stage_plan"].dropna(subset="caveat").to_dict("records"):
            yield f"At {stage['stage']} cells: {stage['caveat']}"
    yield "Each claim is judged on its own, with no correction for the others."


def findings(tables: Tables, settings: Mapping[str, Any]) -> Findings:
    claims = tables["claims"]
    counts = claims["verdict"].value_counts()
    tally = [f"{counts[verdict]} {OUTCOMES[verdict]}" for verdict in OUTCOMES if verdict in counts]
    found = [*(atlas_findings if settings["kind"] == "atlas" else lineage_findings)(tables)]
    found.append(f"Of {counted(claims=len(claims))}: {', '.join(tally)}.")
    supported = claims.loc[claims["verdict"] == SUPPORTED, "claim"].tolist()
    return Findings(found, supported, [*doubts(tables, settings)])
