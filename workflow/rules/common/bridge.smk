# Collective modes in the latent space need the cells' domains.


@default_targets("atlas")
def bridge_targets(dataset):
    if DATASETS[dataset]["columns"].get("domain"):
        yield f"results/{dataset}/figures/latent_modes.pdf"
    else:
        yield Skipped(
            "Collective modes in the latent space", "The config names no `columns.domain`."
        )
