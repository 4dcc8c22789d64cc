rule expression:
    input:
        counts="results/{dataset}/counts.h5ad",
        validated=validated,
    output:
        expression="results/{dataset}/stage{stage}/expression.h5ad",
    log:
        "results/{dataset}/logs/expression/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/expression/{stage}.tsv"
    conda:
        env("science")
    threads: 4
    resources:
        **needs(),
    params:
        **step("lineage.expression"),
    shell:
        RUN_STEP


rule cell_types:
    input:
        expression=rules.expression.output.expression,
    output:
        cell_types="results/{dataset}/stage{stage}/cell_types.tsv",
        tree=reported("results/{dataset}/tables/type_tree_stage{stage}.tsv", "table"),
        genes="results/{dataset}/tables/split_genes_stage{stage}.tsv",
        points="results/{dataset}/tables/split_points_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/cell_types/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/cell_types/{stage}.tsv"
    conda:
        env("science")
    resources:
        **needs(minutes=30),
    params:
        **step("lineage.cell_types", "cell_types", "sides", "copies", "seed"),
    shell:
        RUN_STEP


checkpoint name_types:
    input:
        expression=rules.expression.output.expression,
        cell_types=rules.cell_types.output.cell_types,
        tree=rules.cell_types.output.tree,
        geometry=rules.stage_geometry.output.relations,
        markers=marker_file,
        type_names=source("type_names"),
    output:
        names="results/{dataset}/stage{stage}/type_names.tsv",
        evidence="results/{dataset}/stage{stage}/marker_evidence.tsv",
    log:
        "results/{dataset}/logs/name_types/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/name_types/{stage}.tsv"
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.name_types"),
    shell:
        RUN_STEP


rule placement:
    input:
        names=rules.name_types.output.names,
        evidence=rules.name_types.output.evidence,
    output:
        placement="results/{dataset}/stage{stage}/placement.tsv",
    log:
        "results/{dataset}/logs/placement/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/placement/{stage}.tsv"
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.placement"),
    shell:
        RUN_STEP


rule differential_genes:
    input:
        expression=rules.expression.output.expression,
        cell_types=rules.cell_types.output.cell_types,
    output:
        tests="results/{dataset}/tables/differential_genes_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/differential_genes/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/differential_genes/{stage}.tsv"
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.differential_genes"),
    shell:
        RUN_STEP


rule gene_classes:
    input:
        counts="results/{dataset}/counts.h5ad",
        expression=rules.expression.output.expression,
        cell_types=rules.cell_types.output.cell_types,
        tests=every_analysed_stage(rules.differential_genes.output.tests),
    output:
        classes="results/{dataset}/stage{stage}/gene_classes.tsv",
        summary="results/{dataset}/tables/gene_class_counts_stage{stage}.tsv",
        heat_map="results/{dataset}/tables/heat_map_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/gene_classes/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/gene_classes/{stage}.tsv"
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.gene_classes", "gene_classes", "reference_stage"),
    shell:
        RUN_STEP


# For a few hundred cells, compiling scanpy's neighbour graph takes far longer than interpreting it.
rule leiden:
    input:
        counts="results/{dataset}/counts.h5ad",
        cell_types=every_analysed_stage(rules.cell_types.output.cell_types),
    output:
        clusters="results/{dataset}/tables/leiden.tsv",
        agreement="results/{dataset}/tables/leiden_agreement.tsv",
    log:
        "results/{dataset}/logs/leiden.log",
    benchmark:
        "results/{dataset}/benchmarks/leiden.tsv"
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.leiden", "seed"),
    shell:
        RUN_STEP_UNCOMPILED


rule draw_gene_expression:
    input:
        heat_map=shown_stage(rules.gene_classes.output.heat_map),
        summary=shown_stage(rules.gene_classes.output.summary),
        geometry=shown_stage(rules.stage_geometry.output.relations, needs_geometry=True),
        names=shown_stage(rules.name_types.output.names, needs_geometry=True),
    output:
        **figure_files("fig1", caption="gene_expression"),
    log:
        "results/{dataset}/logs/draw_gene_expression.log",
    benchmark:
        "results/{dataset}/benchmarks/draw_gene_expression.tsv"
    wildcard_constraints:
        dataset=LINEAGES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **figure("gene_expression"),
    shell:
        RUN_STEP


use rule draw_gene_expression as draw_stage_gene_expression with:
    output:
        **figure_files("fig1_stage{stage}", caption="gene_expression"),
    log:
        "results/{dataset}/logs/draw_stage_gene_expression/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/draw_stage_gene_expression/{stage}.tsv"


rule draw_cell_types:
    input:
        cells=shown_stage(rules.cell_types.output.cell_types),
        tree=shown_stage(rules.cell_types.output.tree),
        genes=shown_stage(rules.cell_types.output.genes),
        points=shown_stage(rules.cell_types.output.points),
        leiden=rules.leiden.output.clusters,
        agreement=rules.leiden.output.agreement,
        names=shown_stage(rules.name_types.output.names, needs_geometry=True, overview=True),
        positions=shown_stage(
            rules.contact_graph.output.positions, needs_geometry=True, overview=True
        ),
    output:
        **figure_files("fig2", caption="cell_types"),
    log:
        "results/{dataset}/logs/draw_cell_types.log",
    benchmark:
        "results/{dataset}/benchmarks/draw_cell_types.tsv"
    wildcard_constraints:
        dataset=LINEAGES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **figure("cell_types"),
    shell:
        RUN_STEP


use rule draw_cell_types as draw_stage_cell_types with:
    output:
        **figure_files("fig2_stage{stage}", caption="cell_types"),
    log:
        "results/{dataset}/logs/draw_stage_cell_types/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/draw_stage_cell_types/{stage}.tsv"
