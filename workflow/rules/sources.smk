# The file itself is kept under `download.folder`, where no rerun or clean-up reaches it.
rule download:
    output:
        file="results/{dataset}/downloads/{digest}/{name}",
        receipts="results/{dataset}/downloads/receipts/{digest}/{name}.tsv",
    log:
        "results/{dataset}/logs/download/{digest}/{name}.log",
    benchmark:
        "results/{dataset}/benchmarks/download/{digest}/{name}.tsv"
    wildcard_constraints:
        digest="[0-9a-f]{10}",
        name="[^/]+",
    localrule: True
    conda:
        env("science")
    resources:
        **needs(memory_gb=1, minutes=240),
    params:
        **download_params(),
    shell:
        RUN_STEP


rule unpack:
    input:
        archive=file_with_digest,
    output:
        file="results/{dataset}/unpacked/{digest}/{name}",
    log:
        "results/{dataset}/logs/unpack/{digest}/{name}.log",
    benchmark:
        "results/{dataset}/benchmarks/unpack/{digest}/{name}.tsv"
    wildcard_constraints:
        digest="[0-9a-f]{10}",
        name="[^/]+",
    conda:
        env("science")
    resources:
        **needs(memory_gb=1),
    params:
        **step("inputs.unpack", fetches=True),
    shell:
        RUN_STEP


rule cell_type_file:
    input:
        file=file_with_digest,
    output:
        types="results/{dataset}/cell_types/{digest}.tsv",
    log:
        "results/{dataset}/logs/cell_type_file/{digest}.log",
    benchmark:
        "results/{dataset}/benchmarks/cell_type_file/{digest}.tsv"
    wildcard_constraints:
        digest="[0-9a-f]{10}",
    conda:
        env("science")
    resources:
        **needs(memory_gb=2),
    params:
        **step("inputs.cell_type_file", "columns.cell_type"),
    shell:
        RUN_STEP


rule ontology_sets:
    input:
        annotations=ontology_file("annotations"),
        ontology=ontology_file("ontology"),
    output:
        library="results/{dataset}/gene_sets/{library}.gmt",
    log:
        "results/{dataset}/logs/ontology_sets/{library}.log",
    benchmark:
        "results/{dataset}/benchmarks/ontology_sets/{library}.tsv"
    conda:
        env("science")
    resources:
        **needs(memory_gb=2),
    params:
        **step("inputs.ontology_sets"),
    shell:
        RUN_STEP


rule ontology_factors:
    input:
        annotations=ontology_file("annotations"),
        ontology=ontology_file("ontology"),
    output:
        genes="results/{dataset}/gene_sets/transcription_factors.txt",
    log:
        "results/{dataset}/logs/ontology_factors.log",
    benchmark:
        "results/{dataset}/benchmarks/ontology_factors.tsv"
    conda:
        env("science")
    resources:
        **needs(memory_gb=2),
    params:
        **step("inputs.ontology_factors", "transcription_factors.term"),
    shell:
        RUN_STEP


rule record_sources:
    input:
        local=local_sources,
        receipts=download_receipts,
    output:
        sources="results/{dataset}/tables/sources.tsv",
    log:
        "results/{dataset}/logs/record_sources.log",
    benchmark:
        "results/{dataset}/benchmarks/record_sources.tsv"
    conda:
        env("science")
    resources:
        **needs(memory_gb=1),
    params:
        **step("inputs.record_sources"),
    shell:
        RUN_STEP
