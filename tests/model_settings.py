"""The config's own settings of a model, with a test's changes."""

from embryome.model.architecture import Architecture
from embryome.model.training import Recipe
from embryome.settings.defaults import dataset_settings


def architecture(preset="small", **changes):
    return Architecture(**dataset_settings("atlas", preset=preset, model=changes)["model"])


def recipe(**changes):
    return Recipe(**dataset_settings("atlas", training=changes)["training"])
