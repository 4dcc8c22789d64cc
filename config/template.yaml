# Run with: embryome --cores 4 --configfile config.yaml
# Keep the dataset that you need, and delete the other. Paths are relative to this folder.
# The workflow's config/README.md lists every setting.

seed: 0
device: auto # or cpu, or cuda

datasets:
  # Many cells over a developmental time course.
  my-atlas:
    kind: atlas
    counts: atlas.h5ad # raw counts: h5ad, 10x or a table; a path or a URL
    preset: standard # `small` is a quicker first look; `paper` is the paper's model, and wants a GPU
    columns: # as they are named in your cells' annotations
      time: timepoint
      embryo: embryo # the replicate
      # domain: tissue       # optional: Figure 2
      # cell_type: cell_type # optional: Figure 3
    stages: # every time point belongs to one stage
      early: [10hpf, 12hpf]
      middle: [16hpf, 19hpf]
      late: [24hpf, 2dpf]
    # gene_sets: go_bp.gmt   # optional: enrichment, and names for modules
    # knockout: [sox2, pax6a] # optional: what changes without each of these genes

  # Whole embryos with an invariant lineage, sequenced cell by cell.
  my-embryos:
    kind: lineage
    counts: counts.csv # raw counts, either way round
    cells: cells.tsv # columns: cell, embryo, stage (its number of cells); optional: mother
    # columns: {cell: SampleName, embryo: Embryo, stage: Stage} # if the sheet names them otherwise
    # If the sheet says which cell is which, add to `columns`: blastomere: Blastomere, side: Side
    sides: 2 # 1 if only one half of each embryo was sequenced
    geometry: ascidian # or a table of contacts; without it there are no spatial terms
