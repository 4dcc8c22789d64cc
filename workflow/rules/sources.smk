# The file itself is kept under `download.folder`, where no rerun or clean-up reaches it.
use rule any_step as download with:
    output:
        file="results/{dataset}/downloads/{digest}/{name,[^/]+}",
        receipts="results/{dataset}/downloads/receipts/{digest}/{name,[^/]+}.tsv",
    log:
        "results/{dataset}/logs/download/{digest}/{name}.log",
    localrule: True
    resources:
        **needs(memory_gb=1, minutes=480),
    params:
        **with_untracked(fetch_step("inputs.download"), address),


use rule any_step as unpack with:
    input:
        archive=located(Sources.with_digest, "digest"),
    output:
        file="results/{dataset}/unpacked/{digest}/{name,[^/]+}",
    log:
        "results/{dataset}/logs/unpack/{digest}/{name}.log",
    params:
        **step("inputs.unpack", fetches=True),


use rule any_step as cell_type_file with:
    input:
        file=located(Sources.with_digest, "digest"),
    output:
        types="results/{dataset}/cell_types/{digest}.tsv",
    log:
        "results/{dataset}/logs/cell_type_file/{digest}.log",
    params:
        **step("inputs.cell_type_file", "columns.cell_type"),


use rule atlas_step as ontology_genes with:
    input:
        unpack(located(Sources.ontology_files, "name")),
    output:
        genes=r"results/{dataset}/gene_sets/{name,.+\.gmt|transcription_factors\.txt}",
    log:
        "results/{dataset}/logs/ontology_genes/{name}.log",
    params:
        **with_untracked(step("inputs.ontology_genes"), ontology_term),
        term=ontology_term,


use rule any_step as record_sources with:
    input:
        local=located(Sources.local_files),
        receipts=download_receipts,
    output:
        sources="results/{dataset}/tables/sources.tsv",
    log:
        "results/{dataset}/logs/record_sources.log",
    params:
        **step("inputs.record_sources"),
