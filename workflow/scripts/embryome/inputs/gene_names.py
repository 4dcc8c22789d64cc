"""The one rule by which a name in a user's list is matched to the genes of a dataset."""

from collections import defaultdict
from collections.abc import Callable, Iterable


def gene_finder(genes: Iterable[str]) -> Callable[[str], list[int]]:
    """A function from a name to its positions in `genes`.

    An exact match wins, since the fly's Dl and dl are two genes. Otherwise case is ignored.

    >>> find = gene_finder(["Dl", "dl", "wg"])
    >>> find("dl"), find("WG"), find("DL"), find("hh")
    ([1], [2], [0, 1], [])
    """
    exact, folded = defaultdict(list), defaultdict(list)
    for position, gene in enumerate(genes):
        exact[gene].append(position)
        folded[gene.casefold()].append(position)
    return lambda name: exact.get(name) or folded.get(name.casefold(), [])
