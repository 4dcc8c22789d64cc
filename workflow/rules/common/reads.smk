# The sheets and batches between a dataset's reads and its counts.

FROM_READS = "|".join(re.escape(name) for name in DATASETS if from_reads(name)) or "(?!)"
ARCHIVE_SHEET_KEYS = [
    f"archive.{key}"
    for key in "accessions sdrf idf report scheme cell embryo stage mother skip stages".split()
]


def uses_archive_sheet(dataset):
    return DATASETS[dataset]["reads"] == "archive" and not DATASETS[dataset]["cells"]


def sheet_of_reads(wildcards):
    dataset = wildcards.dataset
    if uses_archive_sheet(dataset):
        return f"results/{dataset}/reads/archive_cells.tsv"
    if DATASETS[dataset]["reads"] == "simulated":
        return f"results/{dataset}/simulated/read_cells.tsv"
    return unpacked_path(dataset, DATASETS[dataset]["cells"])


def local_archive_files(wildcards):
    archive = DATASETS[wildcards.dataset]["archive"]
    return [
        watched(
            wildcards.dataset, os.path.expanduser(archive[key].replace("{accession}", accession))
        )
        for key in ("sdrf", "idf")
        if archive[key] and not as_remote(archive[key])
        for accession in archive["accessions"]
    ]


def batch_files(dataset):
    """The addresses or paths of each batch's FASTQ files."""
    batches = {}
    for row in read_rows(checkpoints.list_runs.get(dataset=dataset).output.runs):
        batches.setdefault(row["batch"], []).extend(filter(None, [row["fastq_1"], row["fastq_2"]]))
    return batches


def batch_receipts(dataset, batch, files):
    return [f"results/{dataset}/reads/receipts/{batch}.tsv"] if any(map(as_remote, files)) else []


def local_reads(wildcards):
    files = batch_files(wildcards.dataset)[wildcards.batch]
    return watched(wildcards.dataset, [path for path in files if not as_remote(path)])


def fetched_reads(wildcards):
    files = batch_files(wildcards.dataset)[wildcards.batch]
    return batch_receipts(wildcards.dataset, wildcards.batch, files)


def aligned_batches(wildcards):
    return [
        f"results/{wildcards.dataset}/reads/batches/{batch}.npz"
        for batch in batch_files(wildcards.dataset)
    ]


def read_receipts(dataset):
    receipts = []
    if uses_archive_sheet(dataset):
        receipts.append(f"results/{dataset}/reads/archive_receipts.tsv")
    if source_path(dataset, "transcriptome") == f"results/{dataset}/reads/transcriptome.fa":
        receipts.append(f"results/{dataset}/reads/transcriptome_receipts.tsv")
    for batch, files in batch_files(dataset).items():
        receipts += batch_receipts(dataset, batch, files)
    return receipts


def on_batch(params):
    """A batch is named after its files, so the table that lists them is no input of its jobs."""
    return with_untracked(
        params, lambda wildcards: dict(runs=f"results/{wildcards.dataset}/reads/runs.tsv")
    )


def unless_installed(star):
    """With STAR already installed, its env is never built."""
    return lambda wildcards: (
        env("science") if DATASETS[wildcards.dataset]["star"]["executable"] else star
    )
