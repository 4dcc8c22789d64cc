"""Sorts enriched terms into categories by keyword, and follows each category's best over time."""

from collections.abc import Mapping, Sequence

import pandas as pd


def category_of(term: str, keywords: Mapping[str, Sequence[str]]) -> str | None:
    """The one category with a keyword in the term. A term that fits several belongs to none."""
    text = term.casefold().replace("_", " ")
    fitting = [
        category
        for category, words in keywords.items()
        if any(word.casefold() in text for word in words)
    ]
    return fitting[0] if len(fitting) == 1 else None


def top_terms_over_time(enrichment: pd.DataFrame, *, top: int, fdr: float) -> pd.DataFrame:
    """The mean and SD of the `top` highest NES, for each library, category and time point.

    The best of many terms score well by chance, so it also counts the candidates, and the top
    terms that are significantly enriched.
    """
    keys = ["library", "category", "time", "time_order"]
    rows = []
    for key, terms in enrichment.dropna(subset=["category", "nes"]).groupby(keys, sort=False):
        best = terms.nlargest(top, "nes")
        significant = ((best["fdr"] < fdr) & (best["nes"] > 0)).sum()
        rows.append((*key, len(terms), len(best), significant, *best["nes"].agg(["mean", "std"])))
    columns = [*keys, "candidates", "terms", "significant", "mean_nes", "sd_nes"]
    return pd.DataFrame(rows, columns=columns)


def leading_terms(enrichment: pd.DataFrame, *, top: int) -> pd.DataFrame:
    """Every time point's row for the `top` terms of each category, by their highest NES."""
    keys = ["library", "category", "term"]
    tested = enrichment.dropna(subset=["category", "nes"])
    peaks = tested.sort_values("nes", ascending=False, kind="stable").drop_duplicates(keys)
    leaders = (
        peaks.groupby(keys[:2]).head(top).sort_values(["category", "time_order"], kind="stable")
    )
    return leaders[keys].merge(tested)[[*keys, "time", "time_order", "nes", "fdr"]]
