# The file itself is kept under `download.folder`, where no rerun or clean-up reaches it.
use rule any_step as download with:
    output:
        file="results/{dataset}/downloads/{digest}/{name}",
        receipts="results/{dataset}/downloads/receipts/{digest}/{name}.tsv",
    log:
        "results/{dataset}/logs/download/{digest}/{name}.log",
    wildcard_constraints:
        name="[^/]+",
    localrule: True
    resources:
        **needs(memory_gb=1, minutes=240),
    params:
        **download_params(),


use rule any_step as unpack with:
    input:
        archive=file_with_digest,
    output:
        file="results/{dataset}/unpacked/{digest}/{name}",
    log:
        "results/{dataset}/logs/unpack/{digest}/{name}.log",
    wildcard_constraints:
        name="[^/]+",
    params:
        **step("inputs.unpack", fetches=True),


use rule any_step as cell_type_file with:
    input:
        file=file_with_digest,
    output:
        types="results/{dataset}/cell_types/{digest}.tsv",
    log:
        "results/{dataset}/logs/cell_type_file/{digest}.log",
    params:
        **step("inputs.cell_type_file", "columns.cell_type"),


use rule any_step as ontology_sets with:
    input:
        annotations=ontology_file("annotations"),
        ontology=ontology_file("ontology"),
    output:
        library="results/{dataset}/gene_sets/{library}.gmt",
    log:
        "results/{dataset}/logs/ontology_sets/{library}.log",
    params:
        **step("inputs.ontology_sets"),


use rule any_step as ontology_factors with:
    input:
        annotations=ontology_file("annotations"),
        ontology=ontology_file("ontology"),
    output:
        genes="results/{dataset}/gene_sets/transcription_factors.txt",
    log:
        "results/{dataset}/logs/ontology_factors.log",
    params:
        **step("inputs.ontology_factors", "transcription_factors.term"),


use rule any_step as record_sources with:
    input:
        local=local_sources,
        receipts=download_receipts,
    output:
        sources="results/{dataset}/tables/sources.tsv",
    log:
        "results/{dataset}/logs/record_sources.log",
    params:
        **step("inputs.record_sources"),
