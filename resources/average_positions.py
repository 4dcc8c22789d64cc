"""Writes ascidian_positions.tsv from tracked cells: `python average_positions.py CELLS > OUT`.

CELLS has a row for each cell of each frame, with `embryo`, `timepoint`, `blastomere`, `side`,
`volume`, `x`, `y` and `z`.
"""

import sys

import numpy as np
import pandas as pd
from scipy.linalg import orthogonal_procrustes

AXES = ["x", "y", "z"]
MIRROR = np.array([-1, 1, 1])
GENERATIONS = 4  # back to 8 cells, before which a name no longer gives its mother


def mean_embryo(cells: pd.DataFrame) -> pd.DataFrame:
    """The mean of the embryos, once each is scaled to unit volume and turned onto the first."""
    embryos = []
    for _, frames in cells.groupby("embryo"):
        embryo = frames.groupby(["side", "blastomere"])[[*AXES, "volume"]].mean()
        centre = np.average(embryo[AXES], axis=0, weights=embryo.volume)
        embryo[AXES] = (embryo[AXES] - centre) / np.cbrt(embryo.volume.sum())
        embryo["volume"] /= embryo.volume.sum()
        embryos.append(embryo)
    for embryo in embryos[1:]:
        turn, _ = orthogonal_procrustes(embryo[AXES], embryos[0][AXES])
        embryo[AXES] = embryo[AXES].to_numpy() @ turn
    return pd.concat(embryos).groupby(["side", "blastomere"]).mean()


def right_side(embryo: pd.DataFrame) -> pd.DataFrame:
    """Both sides folded onto one, with x to the right, y anterior and z to the animal pole."""
    one, other = (embryo.loc[side] for side in embryo.index.unique("side"))
    middle = (one + other) / 2
    lines = middle.index.str[0]

    def towards(chosen: np.ndarray) -> np.ndarray:
        return (middle[AXES][chosen].mean() - middle[AXES][~chosen].mean()).to_numpy()

    right = (one[AXES] - other[AXES]).mean().to_numpy()
    rough = np.column_stack(
        [right, towards(lines.str.islower()), towards(lines.str.upper() == "A")]
    )
    basis, lengths = np.linalg.qr(rough)
    basis = (basis * np.sign(np.diag(lengths)))[:, [0, 2, 1]]
    middle[AXES] = (one[AXES].to_numpy() @ basis + other[AXES].to_numpy() @ basis * MIRROR) / 2
    return middle


def mothers(side: pd.DataFrame) -> pd.DataFrame:
    """The stage before: each pair of daughters merged at their centre of mass."""

    def mother(name: str) -> str:
        generation, number = map(int, name[1:].split("."))
        return f"{name[0]}{generation - 1}.{(number + 1) // 2}"

    volume = side.volume.groupby(mother).sum()
    centres = side[AXES].mul(side.volume, axis=0).groupby(mother).sum().div(volume, axis=0)
    return centres.assign(volume=volume)


def positions(cells: pd.DataFrame) -> pd.DataFrame:
    side = right_side(mean_embryo(cells))
    stages: list[pd.DataFrame] = []
    for _ in range(GENERATIONS):
        radius = np.cbrt(3 * side.volume / (4 * np.pi))
        table = side[AXES].assign(radius=radius, approximate=bool(stages)).round(4)
        table = table.rename_axis("blastomere").reset_index()
        table.insert(0, "stage", 2 * len(side))
        stages.insert(0, table)
        side = mothers(side)
    return pd.concat(stages, ignore_index=True)


if __name__ == "__main__":
    positions(pd.read_csv(sys.argv[1], sep="\t")).to_csv(sys.stdout, sep="\t", index=False)
