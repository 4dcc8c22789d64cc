"""Whether STAR's index builds must not depend on the transcriptome's exact size."""

from embryome.errors import InputError
from embryome.inputs.reads import fasta, star

SIZES = range(281, 401)


def test_the_index_builds_at_every_size(shared, installed_star, tmp_path, record):
    transcripts = list(fasta.transcripts(shared / "data/reads/transcripts.fa.gz", gene_field=2))
    failures = {}
    for size in SIZES:
        try:
            star.build_index(transcripts[:size], tmp_path, executable=installed_star, threads=1)
        except InputError as error:
            failures[size] = str(error)
    record("sizes whose index builds", len(SIZES) - len(failures), len(SIZES))
    assert not failures
