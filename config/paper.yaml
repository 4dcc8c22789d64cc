# Both papers, from the public archives to every figure:
#     snakemake --cores 8 --configfile config/paper.yaml
# config.yaml defines the two datasets. To change one, define it here with `extends`:
#     datasets:
#       zebrahub: {extends: zebrahub, counts: my/copy/of/the/atlas.h5ad}

run: [zebrahub, phallusia]
