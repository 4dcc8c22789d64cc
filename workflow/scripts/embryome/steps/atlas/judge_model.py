"""Writes the verdict on the model, and what to change if it failed."""

import json

from embryome.model.gate import beats_frequencies
from embryome.steps.job import Job
from embryome.store.plain_tables import read_columns

ADVICE = {
    "informed": "Raise `training.epochs`; if the loss rose or is nan, lower "
    "`training.learning_rate`.",
    "random": "Set `training.start: informed`, or raise `training.epochs`.",
    "pretrained": "These cells are unlike those that it was trained on: see "
    "tables/vocabulary_coverage.tsv, and remove `pretrained` to train on them.",
}


def run(job: Job) -> None:
    table = read_columns(job.input["quality"])
    values = (float(value or "nan") for value in table["value"])
    quality = dict(zip(table["metric"], values, strict=True))
    min_gain = job.settings["gate"]["min_gain"]
    passed = min_gain is None or beats_frequencies(quality, min_gain=min_gain)
    message = (
        f"Held-out loss is {quality['validation_loss']:.3f}, against "
        f"{quality['frequency_baseline_loss']:.3f} from gene frequencies alone and "
        f"{quality['rank_baseline_loss']:.3f} from rank alone."
    )
    if passed:
        job.tell(message)
    else:
        case = "pretrained" if job.settings["pretrained"] else job.settings["training"]["start"]
        message = (
            f"The model does not beat plain gene frequencies{f' by {min_gain}' * bool(min_gain)} "
            f"with confidence, so its embeddings and networks would be noise. {message} "
            f"{ADVICE[case]} The weights are kept in {job.output['verdict'].parents[1] / 'model'}. "
            "To go on regardless, set `gate.min_gain: null`."
        )
        print(message)
    job.output["verdict"].write_text(json.dumps({"passed": passed, "message": message}) + "\n")
