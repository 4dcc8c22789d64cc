"""Counts to tokens, with the dataset's own vocabulary or that of a trained model."""

from dataclasses import replace

from embryome.model.tokenizer import Tokenizer, batch_numbers, own_vocabulary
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
        vocabulary = own_vocabulary(lambda: chunks(counts), kept, genes, **job.settings["training"])
        max_tokens = job.settings["tokens"]["max_tokens"]
    tokenizer = Tokenizer(vocabulary, names, max_tokens=max_tokens)
    tokens = tokenizer.whole(chunks(counts), kept)
    if labels := job.input.get("labels"):
        tokens = replace(tokens, batches=batch_numbers(read_table(labels, text=["batch"])["batch"]))
    write_tokens(job.output["tokens"], tokens)
    write_metrics(tokenizer.coverage(), job.output["coverage"])
    (job.tell if model else print)(tokenizer.describe_coverage())
