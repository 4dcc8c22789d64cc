# The evidence that the claims of the collective-modes paper need.

PAPER_CLAIMS = resource("collective_modes_claims.tsv")


def sparse_stages(dataset):
    """Those with a sparse model that is a finding."""
    stages = fitted_stages(dataset)
    return [stage for stage in stages if is_placed(dataset, stage) and has_signal(dataset, stage)]


def counted_stages(dataset):
    """Those at which the paper counts cell types."""
    claimed = {row["stage"] for row in read_rows(PAPER_CLAIMS) if row["measure"] == "cell types"}
    return [stage for stage in analysed_stages(dataset) if str(stage) in claimed]


def held_out_tables(wildcards):
    return [
        *at_stages(rules.held_out_hypotheses.output.held_out, fitted_stages)(wildcards),
        *at_stages(rules.held_out_sparse.output.held_out, sparse_stages)(wildcards),
    ]


def estimate_tables(wildcards):
    stages = [
        (rules.type_counts, counted_stages),
        (rules.signal_sizes, analysed_stages),
        (rules.held_out_hypotheses, fitted_stages),
        (rules.held_out_sparse, sparse_stages),
    ]
    return [path for each, of in stages for path in at_stages(each.output.estimates, of)(wildcards)]


@default_targets("lineage")
def lineage_claim_targets(dataset):
    yield f"results/{dataset}/claims.tsv"
    if fitted_stages(dataset):
        yield f"results/{dataset}/figures/held_out.pdf"
