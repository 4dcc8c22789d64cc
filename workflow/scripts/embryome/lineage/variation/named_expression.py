"""One class of genes at one stage, with the names behind its numbers."""

from dataclasses import dataclass

from embryome.maxent.resampling import NoisyCells


@dataclass(frozen=True)
class NamedExpression:
    expression: NoisyCells
    genes: list[str]
    type_names: list[str]
