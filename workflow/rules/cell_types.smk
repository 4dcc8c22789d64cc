use rule lineage_step as expression with:
    input:
        counts="results/{dataset}/counts.h5ad",
        validated=validated,
    output:
        expression="results/{dataset}/stage{stage}/expression.h5ad",
    log:
        "results/{dataset}/logs/expression/{stage}.log",
    params:
        **step("lineage.expression"),


use rule lineage_step as cell_types with:
    input:
        expression="results/{dataset}/stage{stage}/expression.h5ad",
    output:
        cell_types="results/{dataset}/stage{stage}/cell_types.tsv",
        tree=reported("results/{dataset}/tables/type_tree_stage{stage}.tsv", "table"),
        genes="results/{dataset}/tables/split_genes_stage{stage}.tsv",
        points="results/{dataset}/tables/split_points_stage{stage}.tsv",
        agreement="results/{dataset}/tables/known_cells_stage{stage}.tsv",
        tests="results/{dataset}/tables/differential_genes_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/cell_types/{stage}.log",
    resources:
        **needs(minutes=30),
    params:
        **step(
            "lineage.cell_types", "cell_types", "gene_classes.p_value", "sides", "copies", "seed"
        ),


# For a few hundred cells, compiling scanpy's neighbour graph takes far longer than interpreting it.
use rule lineage_step as leiden with:
    input:
        counts="results/{dataset}/counts.h5ad",
        cell_types=at_stages("analysed", "results/{dataset}/stage{stage}/cell_types.tsv"),
    output:
        clusters="results/{dataset}/tables/leiden.tsv",
        agreement="results/{dataset}/tables/leiden_agreement.tsv",
    log:
        "results/{dataset}/logs/leiden.log",
    params:
        **step("lineage.leiden", "seed", compiles=False),
