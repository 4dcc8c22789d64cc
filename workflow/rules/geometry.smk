use rule lineage_step as contact_graph with:
    input:
        contacts=geometry_file("geometry", "contacts"),
        areas=source("contact_areas"),
        sisters=source("sisters"),
        positions=geometry_file("positions", "positions"),
    output:
        relations="results/{dataset}/tables/geometry.tsv",
        positions="results/{dataset}/tables/positions.tsv",
        shares="results/{dataset}/tables/contact_shares.tsv",
    log:
        "results/{dataset}/logs/contact_graph.log",
    params:
        **step("lineage.contact_graph", "contact_share", "symmetric", "copies"),
