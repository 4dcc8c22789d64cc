# Which of a lineage dataset's stages have a known shape.

import csv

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
    with checkpoints.contact_graph.get(dataset=dataset).output.relations.open() as file:
        return any(row["stage"] == str(stage) for row in csv.DictReader(file, delimiter="\t"))


def cells_per_embryo(dataset, stage):
    """Of a complete embryo, or of its one sampled side."""
    return int(stage) * DATASETS[dataset]["sides"] // 2
