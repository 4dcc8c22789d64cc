# The model that the power analysis simulates, and its numbers of embryos.


def true_model(wildcards):
    if given := DATASETS[wildcards.dataset]["power"]["model"]:
        return dict(given=watched(wildcards.dataset, os.path.expanduser(given)))
    return dict(
        model=f"results/{wildcards.dataset}/stage{wildcards.stage}/model.npz",
        signal=rules.shuffle_tests.output.signal.format(**wildcards),
    )


def at_sizes(pattern):
    """An input function for a file at each number of embryos."""
    return lambda wildcards: expand(
        pattern, embryos=DATASETS[wildcards.dataset]["power"]["embryos"], **wildcards
    )
