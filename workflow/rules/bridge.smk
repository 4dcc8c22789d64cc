rule bridge:
    input:
        embeddings=with_column("domain", "results/{dataset}/cell_embeddings.h5ad"),
    output:
        summary="results/{dataset}/tables/latent_summary.tsv",
        units="results/{dataset}/tables/latent_units.tsv",
        spectrum="results/{dataset}/tables/latent_spectrum.tsv",
        tests="results/{dataset}/tables/latent_tests.tsv",
        pairs=reported("results/{dataset}/tables/latent_pairs.tsv", "table"),
        terms="results/{dataset}/tables/latent_terms.tsv",
        modes="results/{dataset}/tables/latent_modes.tsv",
    log:
        "results/{dataset}/logs/bridge.log",
    benchmark:
        "results/{dataset}/benchmarks/bridge.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(minutes=30),
    params:
        **step("atlas.bridge", "bridge", "seed"),
    shell:
        RUN_STEP


rule draw_latent_modes:
    input:
        summary=rules.bridge.output.summary,
        units=rules.bridge.output.units,
        spectrum=rules.bridge.output.spectrum,
        pairs=rules.bridge.output.pairs,
        modes=rules.bridge.output.modes,
    output:
        **figure_files("latent_modes", caption="latent_modes"),
    log:
        "results/{dataset}/logs/draw_latent_modes.log",
    benchmark:
        "results/{dataset}/benchmarks/draw_latent_modes.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **figure("latent_modes"),
    shell:
        RUN_STEP
