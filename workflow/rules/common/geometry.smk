# Which of a lineage dataset's stages have a known shape.

BUILT_IN_GEOMETRIES = ("ascidian",)


def geometry_file(key, table):
    """The user's file for this key, or else the built-in geometry's table."""

    def path(wildcards):
        settings = DATASETS[wildcards.dataset]
        if settings["geometry"] in BUILT_IN_GEOMETRIES and settings[key] in (
            None,
            settings["geometry"],
        ):
            return resource(f"{settings['geometry']}_{table}.tsv")
        return source(key)(wildcards)

    return path


def has_geometry(dataset, stage):
    if not (DATASETS[dataset]["geometry"] or DATASETS[dataset]["contact_areas"]):
        return False
    relations = checkpoints.contact_graph.get(dataset=dataset).output.relations
    return any(row["stage"] == str(stage) for row in read_rows(relations))
