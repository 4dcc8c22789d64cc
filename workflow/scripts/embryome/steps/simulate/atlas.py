"""Writes a simulated atlas, with its gene sets and the truth about it."""

from embryome.simulate.atlas import AtlasSettings, simulate_atlas
from embryome.steps.job import Job
from embryome.store.h5ad import write_in_blocks
from embryome.store.lists import write_gmt, write_list
from embryome.streams import stream
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    settings, out = AtlasSettings(**job.settings["simulate"]), job.output
    rng = stream(job.settings["seed"], "atlas.simulate")
    atlas = simulate_atlas(read_table(job.input["design"]), settings, rng=rng)
    write_in_blocks(out["counts"], obs=atlas.obs, var=atlas.var, blocks=atlas.blocks(), dtype="f4")
    sets, genes = atlas.gene_sets, atlas.genes
    write_gmt(sets[["term", "role", "genes"]].itertuples(index=False), out["gene_sets"])
    write_list(genes.loc[genes["transcription_factor"], "gene"], out["transcription_factors"])
    write_table(genes.drop(columns="program_index"), out["true_genes"])
    write_table(sets.drop(columns="genes"), out["true_gene_sets"])
    write_table(atlas.trends, out["true_trends"])
