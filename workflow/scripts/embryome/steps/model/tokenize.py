"""Counts to rank tokens, with the dataset's own vocabulary or that of a trained model."""

from embryome.model.tokenizer import Tokenizer, own_vocabulary
from embryome.steps.job import Job
from embryome.store.counts import chunks
from embryome.store.metrics import write_metrics
from embryome.store.pretrained import pretrained_vocabulary
from embryome.store.tokens import read_max_tokens, write_tokens
from embryome.tables import read_table


def run(job: Job) -> None:
    counts, genes = job.input["counts"], read_table(job.input["genes"])
    names, kept = genes["gene"].tolist(), read_table(job.input["cells"])["kept"].to_numpy(bool)
    if model := job.input.get("pretrained"):
        vocabulary, max_tokens = pretrained_vocabulary(model, names), read_max_tokens(model)
    else:
        vocabulary = own_vocabulary(lambda: chunks(counts), kept, genes)
        max_tokens = job.settings["tokens"]["max_tokens"]
    tokenizer = Tokenizer(vocabulary, names, max_tokens=max_tokens)
    write_tokens(job.output["tokens"], tokenizer.by_block(chunks(counts), kept))
    write_metrics(tokenizer.coverage(), job.output["coverage"])
    (job.tell if model else print)(tokenizer.describe_coverage())
