use rule lineage_step as power with:
    input:
        unpack(placed_cell_files),
        unpack(true_model),
    output:
        tests="results/{dataset}/tables/power_tests_stage{stage}_embryos{embryos}.tsv",
        recalls="results/{dataset}/tables/power_recalls_stage{stage}_embryos{embryos}.tsv",
    log:
        "results/{dataset}/logs/power/{stage}-{embryos}.log",
    resources:
        **needs(minutes=60),
    params:
        **step("lineage.power", *POWER_KEYS, *PENALTY_KEYS, "sparse.twin_cosine", "copies", "seed"),
