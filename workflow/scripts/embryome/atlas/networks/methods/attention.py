"""The paper's method: the attention that a gene pays to the others of its cell."""

from embryome.atlas.networks.attention import by_attention
from embryome.atlas.networks.method import MethodRecipe

RECIPE = MethodRecipe(by_attention, reads_counts=False, uses_model=True)
