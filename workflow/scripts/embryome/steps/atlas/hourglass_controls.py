"""Joins the control networks' measures, and gives each stage's value and the waist's depth."""

import numpy as np
import pandas as pd

from embryome.atlas.estimates import Estimate
from embryome.atlas.networks.control_names import ORDER, UNCONTROLLED
from embryome.atlas.networks.hourglass import MEASURES, Draws, uncontrolled, waist_contrasts
from embryome.atlas.stages import focus_order
from embryome.steps.job import Job
from embryome.tables import read_table, read_tables, write_table


def place(control: str) -> float:
    """Other training seeds come right after the model's own."""
    return ORDER.index(control) if control in ORDER else 2.5


def run(job: Job) -> None:
    design, topology = read_table(job.input["design"]), read_table(job.input["topology"])
    networks = read_tables(job.input.all("measures"))
    networks = networks.assign(place=networks["control"].map(place))
    networks = networks.sort_values(["place", "control", "draw", "stage_order"]).drop(
        columns="place"
    )
    stages = design["stage"].tolist()
    networks.insert(2, "stage", np.array(stages)[networks["stage_order"]])
    draws, singly = Draws.from_tables(networks, design), np.eye(len(stages), dtype=np.int64)

    levels, waists = [], []
    for measure in MEASURES:
        contrasts = waist_contrasts(measure, n_stages=len(stages), focus=focus_order(job.settings))
        whole = uncontrolled(topology, measure)
        waists.append((UNCONTROLLED, measure, *Estimate((contrasts @ whole).min())))
        levels += [
            (UNCONTROLLED, measure, s, *Estimate(v)) for s, v in zip(stages, whole, strict=True)
        ]
        for control in draws.controls:
            waists.append((control, measure, *draws.summary(control, measure, contrasts)))
            levels += [
                (control, measure, stage, *draws.summary(control, measure, signs[None]))
                for stage, signs in zip(stages, singly, strict=True)
            ]
    write_table(networks, job.output["networks"])
    keys = ["control", "measure"]
    write_table(
        pd.DataFrame(levels, columns=[*keys, "stage", *Estimate._fields]), job.output["levels"]
    )
    write_table(pd.DataFrame(waists, columns=[*keys, *Estimate._fields]), job.output["waists"])
