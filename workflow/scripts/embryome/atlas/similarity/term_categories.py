"""Sorts enriched terms into categories by keyword, and follows each category's best over time."""

import logging
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

log = logging.getLogger(__name__)

LOW_COVERAGE = 0.1


class EnrichmentSummary(NamedTuple):
    enrichment: pd.DataFrame  # with each term's category
    coverage: pd.DataFrame
    over_time: pd.DataFrame
    leading_terms: pd.DataFrame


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


def report_coverage(coverage: pd.DataFrame) -> None:
    for library, counts in coverage.groupby("library")[["genes", "matched_genes"]].sum().iterrows():
        if counts["genes"]:
            share = counts["matched_genes"] / counts["genes"]
            message = f"The library {library} names {share:.0%} of the ranked genes."
            if share < LOW_COVERAGE:
                log.info(f"{message} Check that it uses the same kind of gene name as the counts.")
            else:
                log.debug(message)


def summarise_enrichment(
    enrichment: pd.DataFrame,
    coverage: pd.DataFrame,
    *,
    categories: Mapping[str, Sequence[str]],
    top_terms: int,
    fdr: float,
) -> EnrichmentSummary:
    """From the two tables of `similarity_enrichment`, with the time points in any order."""
    enrichment, coverage = (
        table.sort_values("time_order", kind="stable") for table in (enrichment, coverage)
    )
    of_term = {term: category_of(term, categories) for term in set(enrichment["term"])}
    enrichment.insert(4, "category", enrichment["term"].map(of_term))
    report_coverage(coverage)
    return EnrichmentSummary(
        enrichment,
        coverage,
        top_terms_over_time(enrichment, top=top_terms, fdr=fdr),
        leading_terms(enrichment, top=top_terms),
    )
