# The batches between a dataset's reads and its counts.

FROM_READS = "|".join(re.escape(name) for name in DATASETS if from_reads(name)) or "(?!)"
SAMPLE_KEYS = "accessions sdrf idf report scheme cell embryo stage mother skip stages".split()
SHEET_KEYS = ["columns", "sides", *(f"archive.{key}" for key in SAMPLE_KEYS)]
STUDY_KEYS = ["transcriptome", "archive.sequences", "archive.tsa_sets", "archive.scheme"]
STAR_KEYS = ["star.executable", "star.max_mate_gap", "star.max_places"]


def batches_of(dataset):
    """The addresses or paths of each batch's FASTQ files."""
    batches = {}
    for row in read_rows(checkpoints.list_runs.get(dataset=dataset).output.runs):
        batches.setdefault(row["batch"], []).extend(filter(None, [row["fastq_1"], row["fastq_2"]]))
    return batches


def batch_names(dataset):
    return list(batches_of(dataset))


def batch_inputs(wildcards):
    files = batches_of(wildcards.dataset)[wildcards.batch]
    return SOURCES[wildcards.dataset].batch_inputs(wildcards.batch, files)


def download_receipts(wildcards):
    dataset = wildcards.dataset
    return SOURCES[dataset].receipts(batches_of(dataset) if from_reads(dataset) else {})


def on_batch(params):
    """A batch is named after its files, so the table that lists them is no input of its jobs."""
    return with_untracked(params, lambda w: dict(runs=f"results/{w.dataset}/reads/runs.tsv"))


def unless_installed(star):
    """With STAR already installed, its env is never built."""
    return lambda w: env("science") if setting(w.dataset, "star.executable") else star
