# The tables behind an atlas's claims. A claim whose table is left out says what it needs.


def atlas_claim_tables(wildcards):
    dataset = wildcards.dataset
    columns = DATASETS[dataset]["columns"]
    tables = dict(trends="similarity_controls", losses="cell_losses", accuracy="neighbour_accuracy")
    tables["cells"] = "cells"
    if gene_set_libraries(dataset):
        tables["enrichment"] = "enrichment_over_time"
    if columns["domain"]:
        tables["domains"] = "domain_trends"
    if columns["cell_type"]:
        tables["timing"] = "cell_type_timing"
    if atlas_stages(dataset) and known_network_source(wildcards):
        tables["known_edges"] = "known_edges"
    if can_have_waist(dataset):
        tables |= dict(
            design="control_design",
            networks="control_networks",
            topology="network_topology",
            perturbation="perturbation_embryos",
            by_rank="perturbation_by_rank_embryos",
        )
    return {key: f"results/{dataset}/tables/{name}.tsv" for key, name in tables.items()}


@default_targets("atlas")
def atlas_claim_targets(dataset):
    yield f"results/{dataset}/claims.tsv"
