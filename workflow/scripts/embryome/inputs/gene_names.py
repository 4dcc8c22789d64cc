"""The one rule by which a name in a user's list is matched to the genes of a dataset."""

from collections import defaultdict
from collections.abc import Callable, Iterable


def gene_finder(genes: Iterable[str], *, among: Iterable[str] = ()) -> Callable[[str], list[int]]:
    """A function from a name to its positions in `genes`.

    An exact match wins, since the fly's Dl and dl are two genes. Otherwise case is ignored.
    If `genes` were chosen `among` more, a name that is one of those finds no other gene.

    >>> find = gene_finder(["Dl", "dl", "wg"])
    >>> find("dl"), find("WG"), find("DL"), find("hh")
    ([1], [2], [0, 1], [])
    """
    exact: dict[str, list[int]] = {gene: [] for gene in among}
    folded = defaultdict(list)
    for position, gene in enumerate(genes):
        exact.setdefault(gene, []).append(position)
        folded[gene.casefold()].append(position)
    return lambda name: exact[name] if name in exact else folded.get(name.casefold(), [])
