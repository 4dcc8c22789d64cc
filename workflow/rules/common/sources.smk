# Input functions for the files that a config names. launcher/sources.py says where each lies.

Sources = launcher_module("launcher/sources.py")["Sources"]
SOURCES = {
    name: Sources(name, settings, watched=watched, plain_name=plain_name)
    for name, settings in DATASETS.items()
}


def from_reads(dataset):
    return SOURCES[dataset].from_reads


def source_path(dataset, key):
    return SOURCES[dataset].path(key)


def has_source(dataset, key):
    return SOURCES[dataset].has(key)


def gene_set_libraries(dataset):
    return SOURCES[dataset].libraries()


def source_record(dataset):
    return ["tables/sources.tsv"] if SOURCES[dataset].is_recorded() else []


def source(key):
    """An input function for the file behind a config key, or for nothing if it has none."""
    return lambda wildcards: source_path(wildcards.dataset, key)


def sources(*keys):
    return {key: source(key) for key in keys}


def located(method, *names):
    """An input function that calls this method of `Sources` with these wildcards."""
    return lambda wildcards: method(SOURCES[wildcards.dataset], *map(wildcards.get, names))


def shipped(name):
    """An input function for a file of resources/."""
    return lambda wildcards: watched(wildcards.dataset, resource(name))


def fetch_step(name, *keys, fetches=True):
    """How patiently a file is fetched does not change it."""
    params = step(name, *keys, fetches=fetches)
    return with_untracked(params, lambda w: dict(download=DATASETS[w.dataset]["download"]))


def address(wildcards):
    remotes = SOURCES[wildcards.dataset].downloads()
    return dict(remote=remotes[f"{wildcards.digest}/{wildcards.name}"])


def ontology_term(wildcards):
    return dict(term=SOURCES[wildcards.dataset].ontology_given(wildcards.name).get("term"))
