use rule atlas_step as latent_modes with:
    input:
        embeddings=given(DOMAINS, "results/{dataset}/cell_embeddings.h5ad"),
    output:
        summary="results/{dataset}/tables/latent_summary.tsv",
        units="results/{dataset}/tables/latent_units.tsv",
        spectrum="results/{dataset}/tables/latent_spectrum.tsv",
        tests="results/{dataset}/tables/latent_tests.tsv",
        pairs=reported("results/{dataset}/tables/latent_pairs.tsv", "table"),
        terms="results/{dataset}/tables/latent_terms.tsv",
        modes="results/{dataset}/tables/latent_modes.tsv",
    log:
        "results/{dataset}/logs/latent_modes.log",
    resources:
        **needs(minutes=30),
    params:
        **step("atlas.latent_modes", "bridge", "seed"),
