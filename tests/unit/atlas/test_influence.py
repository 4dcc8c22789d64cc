"""Roles follow the direction of influence, and not how common a gene is."""

import numpy as np
import pandas as pd
import pytest

from embryome.atlas.networks.influence import assign_roles, influence_terms
from embryome.atlas.networks.topology import build_graph, describe_genes
from embryome.figures import influence

NAMES = [f"gene{index}" for index in range(200)]
ENRICHMENT = {"fdr": 0.05}


def test_the_gene_that_queries_look_at_is_the_influencer():
    edges = pd.DataFrame({"source": NAMES[1:], "target": NAMES[0], "weight": np.arange(1.0, 200)})
    genes = describe_genes(build_graph(edges, NAMES), hubs=3).assign(cells=[10] * 199 + [9])
    roles = assign_roles(genes, share=0.01, min_cells=10).set_index("gene")["role"]
    expected = {"gene0": "influencer", "gene198": "influenced", "gene199": "too rare"}
    assert roles[roles != "neither"].to_dict() == expected


def test_planted_influencers_are_found_at_every_prevalence():
    rng = np.random.default_rng(0)
    cells = np.exp(rng.uniform(2.5, 8, 2000)).astype(int)
    planted = rng.random(2000) < 0.05
    received = np.log(cells) + rng.normal(0, 0.1, 2000) + planted
    genes = pd.DataFrame({"cells": cells, "received": received, "sent": 20 / np.log(cells)})
    roles = assign_roles(genes, share=0.1, min_cells=10)
    assert roles["net"].corr(roles["cells"], method="spearman") > 0.9
    assert abs(roles["influence"].corr(roles["cells"], method="spearman")) < 0.05
    assert (roles["role"][planted] == "influencer").mean() > 0.9
    prevalence = roles["cells"].rank(pct=True).groupby(roles["role"]).mean()
    assert prevalence.tolist() == pytest.approx([0.5] * 3, abs=0.05)


def test_ties_get_no_role():
    genes = pd.DataFrame({"sent": [1.0] * 10, "received": [0.0] * 9 + [10], "cells": 1})
    roles = assign_roles(genes, share=0.2, min_cells=1)["role"]
    assert roles.tolist() == ["neither"] * 9 + ["influencer"]


def test_a_stage_of_rare_genes_has_no_roles_and_still_draws():
    genes = pd.DataFrame({"stage": "a", "gene": NAMES, "sent": 1.0, "received": 2.0, "cells": 3})
    roles = assign_roles(genes, share=0.2, min_cells=10)
    assert set(roles["role"]) == {"too rare"}
    influence.draw(influence=roles, enrichment=ENRICHMENT).draw_without_rendering()


def test_a_term_is_found_among_the_influencers_alone():
    roles = np.repeat(["influencer", "neither", "influenced"], [20, 160, 20])
    genes = pd.DataFrame({"gene": NAMES, "role": roles, "cells": 10, "net": 0})
    genes = pd.concat([genes.assign(stage="a"), genes.assign(stage="b", role="neither")])
    libraries = {"go": {"signalling": NAMES[5:25]}}
    terms = influence_terms(genes, libraries, among=NAMES, min_size=8, max_size=100)
    enriched = terms.loc[terms["fdr"] < 0.05, ["stage", "role", "overlap"]]
    assert enriched.to_numpy().tolist() == [["a", "influencer", 15]]

    figure = influence.draw(influence=genes, terms=terms, enrichment=ENRICHMENT)
    texts = [" ".join(text.get_text().split()) for axes in figure.axes for text in axes.texts]
    assert sum("No term is enriched" in text for text in texts) == 1


def test_a_first_release_receiver_is_drawn_as_an_influencer():
    stored = pd.DataFrame(
        {"stage": "a", "gene": ["query", "key"], "cells": 10, "influence": [1.0, -3.0]}
    ).assign(role=["sender", "receiver"])
    terms = pd.DataFrame([{"stage": "a", "role": "receiver", "term": "t", "p": 0.0, "fdr": 0.01}])
    _, leaders, enriched = influence.draw(influence=stored, terms=terms, enrichment=ENRICHMENT).axes
    assert [label.get_text() for label in leaders.get_yticklabels()] == ["key", "query"]
    assert [bar.get_width() for bar in leaders.patches] == [3, -1]
    assert enriched.patches[0].get_facecolor() == leaders.patches[0].get_facecolor()
