import networkx as nx
import numpy as np
import pandas as pd
import powerlaw
import pytest
from scipy import optimize, special, stats
from sklearn.metrics import adjusted_rand_score

from embryome.atlas.networks.degrees import closest_tail, degree_distribution, fit_power_law
from embryome.atlas.networks.edges import CandidateNetwork, StrongestEdges
from embryome.atlas.networks.stage_topology import stage_topology
from embryome.atlas.networks.topology import (
    ALGORITHMS,
    build_graph,
    clustering_coefficient,
    describe_genes,
    find_modules,
)
from embryome.store.networks import read_candidates, write_candidates

GENES = ["NA", "001", "a<&b", *(f"g{index}" for index in range(117))]
MODULE = np.arange(120) // 20


def planted_edges(cross, seed=0):
    rng, rows = np.random.default_rng(seed), []
    for source in range(120):
        chance = np.where(MODULE[source] == MODULE, (1 - cross) / 19, cross / 100)
        chance[source] = 0
        for target in rng.choice(120, 5, replace=False, p=chance):
            rows.append((GENES[source], GENES[target], rng.uniform(0.5, 1)))
    return pd.DataFrame(rows, columns=["source", "target", "weight"])


def as_networkx(edges):
    graph = nx.Graph()
    for source, target, weight in edges.itertuples(index=False):
        earlier = graph.get_edge_data(source, target, {"weight": 0})["weight"]
        graph.add_edge(source, target, weight=earlier + weight)
    return graph


def modules_of(edges, algorithm="louvain", seed=0):
    graph = build_graph(edges, GENES)
    return find_modules(graph, algorithm=algorithm, starts=5, rng=np.random.default_rng(seed))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_planted_modules_are_found_and_measured_as_networkx_does(algorithm):
    edges = planted_edges(cross=0.1)
    modules = modules_of(edges, algorithm)
    assert adjusted_rand_score(MODULE, modules.best) == 1

    module = pd.Series(modules.best, GENES)
    parts = [set(genes.index) for _, genes in module.groupby(module)]
    crossing = edges["source"].map(module) != edges["target"].map(module)
    best = modules.modularity.argmax()
    assert modules.modularity[best] == pytest.approx(
        nx.community.modularity(as_networkx(edges), parts)
    )
    assert modules.cross_module_weight[best] == pytest.approx(
        np.average(crossing, weights=edges["weight"])
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_starts_differ_and_follow_the_seed(algorithm):
    edges = planted_edges(cross=0.8)
    first, again, other = (modules_of(edges, algorithm, seed).modularity for seed in (0, 0, 1))
    assert first.std() > 1e-6
    assert first.tolist() == again.tolist() != other.tolist()


def test_clustering_coefficient_matches_networkx():
    edges = planted_edges(cross=0.3)
    expected = nx.average_clustering(as_networkx(edges))
    assert clustering_coefficient(build_graph(edges, GENES)) == pytest.approx(expected)


@pytest.mark.parametrize("alpha", [2.5, 4])
def test_a_known_exponent_is_recovered(alpha):
    degrees = stats.zipf.rvs(alpha, size=20_000, random_state=0)
    fit = fit_power_law(degrees, min_tail=50)
    assert fit.alpha == pytest.approx(alpha, abs=0.1)

    tail = degrees[degrees >= fit.xmin]
    exact = optimize.minimize_scalar(
        lambda a: a * np.log(tail).mean() + np.log(special.zeta(a, fit.xmin)), bounds=(1.1, 9)
    )
    assert fit.alpha == pytest.approx(exact.x, abs=2e-3)
    assert fit.tail_genes == len(tail)
    curves = degree_distribution(degrees, fit).dropna()
    for law in ("power_law", "lognormal"):
        assert np.abs(curves[law] - curves["share_at_least"]).max() < 0.01


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(6))
def test_the_tail_starts_where_the_librarys_own_scan_starts_it(seed):
    rng = np.random.default_rng(seed)
    degrees = rng.poisson(3, 2000) + stats.zipf.rvs(2 + seed / 5, size=2000, random_state=seed)
    values, counts = np.unique(degrees, return_counts=True)
    scan = powerlaw.Fit(
        degrees,
        discrete=True,
        estimate_discrete=False,
        xmin=(values[0], values[16]),  # it leaves out the end of a range, and the degree before
        parameter_ranges={"alpha": [1, 12]},
        verbose=0,
    )
    xmin, alpha = closest_tail(values, counts, min_tail=counts[14:].sum())
    assert (xmin, alpha) == (scan.xmin, pytest.approx(scan.power_law.alpha, abs=1e-3))


def test_the_exponents_error_matches_its_scatter():
    fits = [
        fit_power_law(stats.zipf.rvs(3, size=1000, random_state=seed), min_tail=1000)
        for seed in range(40)
    ]
    assert fits[0].alpha_error == pytest.approx(np.std([fit.alpha for fit in fits]), rel=0.3)


@pytest.mark.parametrize(
    "degrees", [np.arange(30), np.full(500, 5), np.repeat([1, 2, 3], 200), np.zeros(9, int)]
)
def test_a_tiny_tail_gets_no_exponent(degrees):
    fit = fit_power_law(degrees, min_tail=50)
    assert np.isnan(fit.alpha)
    assert fit.verdict.startswith("no fit")
    assert degree_distribution(degrees, fit)["power_law"].isna().all()


def test_a_random_networks_degrees_are_not_called_a_power_law():
    fit = fit_power_law(np.random.default_rng(0).poisson(5, 5000), min_tail=50)
    assert fit.verdict not in ("a power law fits better", "a lognormal fits as well")


def test_a_gene_that_nothing_points_at_is_no_hub():
    edges = pd.DataFrame({"source": GENES[1:], "target": "NA", "weight": np.arange(1.0, 120)})
    genes = describe_genes(build_graph(edges, GENES), hubs=3)
    assert genes.loc[genes["hub"], "gene"].tolist() == ["NA"]


def test_the_exported_network_holds_the_edges_modules_and_hubs(tmp_path):
    edges = planted_edges(cross=0.1)
    unpruned = StrongestEdges(*[np.ones((120, 5))] * 2, *[np.ones(120)] * 3, n_edges=7140)
    stored = tmp_path / "attention.npz"
    write_candidates(CandidateNetwork(GENES, np.arange(120), 9, 130, unpruned), stored)
    options = {"starts": 3, "min_tail": 50, "hubs": 4, "seed": 0}
    found = stage_topology(edges, read_candidates(stored), stage="01", **options)
    found.graph.write_graphml(str(tmp_path / "graphml"))

    graph = nx.read_graphml(tmp_path / "graphml")
    nodes = pd.DataFrame([data for _, data in graph.nodes(data=True)])
    assert graph.is_directed()
    assert graph.size("weight") == pytest.approx(edges["weight"].sum())
    assert nodes["name"].tolist() == GENES
    assert nodes["hub"].sum() == 4
    assert adjusted_rand_score(MODULE, nodes["louvain_module"]) == 1
    network = found.network.iloc[0]
    assert (network["stage"], network["density_before_pruning"]) == ("01", 0.5)
