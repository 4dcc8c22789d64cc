from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from embryome.model.schedule import CHECKS_TO_COOL, PATIENCE, Schedule
from embryome.settings.defaults import dataset_settings

RECIPE = dataset_settings("atlas")["training"]
WARMUPS = st.floats(0, 0.5)


def sized(cells, warmup=RECIPE["warmup"]):
    sizes = {key: RECIPE[key] for key in ("batch_size", "effort")}
    return Schedule.sized(cells=cells, warmup=warmup, **sizes)


def rates(schedule, loss_at):
    found, losses = [], []
    while len(found) < schedule.steps:
        found.append(schedule.rate(len(found)))
        if schedule.is_check(len(found)):
            losses.append(loss_at(len(found)))
            schedule.stop_if_stalled(len(found), losses)
    return np.array(found)


@given(st.integers(2, 10**6))
def test_ten_times_the_cells_take_fewer_than_ten_times_the_steps(cells):
    assert sized(cells).steps <= sized(10 * cells).steps < 10 * sized(cells).steps


@given(st.integers(2, 10**5), WARMUPS, st.integers(0, 5000))
def test_the_rate_rises_and_falls_to_nothing_whenever_the_loss_stalls(cells, warmup, stall):
    schedule = sized(cells, warmup)
    planned, found = schedule.steps, rates(schedule, lambda step: -min(step, stall))
    peak = found.argmax()
    assert len(found) <= planned
    assert (found.max(), schedule.rate(len(found))) == (1, 0)
    assert (found > 0).all()
    assert (np.diff(found[: peak + 1]) > 0).all()
    assert (np.diff(found[peak:]) <= 0).all()


def test_only_a_loss_that_has_stopped_falling_cuts_training_short():
    planned = sized(10_000)
    assert len(rates(replace(planned), lambda step: -step)) == planned.steps
    for loss in (1, np.nan):
        stalled = replace(planned)
        assert len(rates(stalled, lambda step, loss=loss: loss)) < planned.steps / 2
        assert stalled.steps == (PATIENCE + 1 + CHECKS_TO_COOL) * planned.check_every


@given(st.integers(1, 12), st.integers(2, 30), WARMUPS)
def test_fixed_epochs_are_never_cut_short(epochs, steps, warmup):
    schedule = Schedule.fixed(epochs=epochs, steps_per_epoch=steps, warmup=warmup)
    assert len(rates(schedule, lambda step: 1)) == epochs * steps
