"""Log expression with error bars: the marginalising estimator of Sanity 2.0 (Breda et al. 2021).

Three things make it fast. Variances that carry no weight are skipped. A gene's cells with no read
differ only in depth, so a few weighted points stand in for them all. And the inner loop uses a
logarithm and an exponential of its own, which the compiler can vectorise.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numpy.polynomial import chebyshev
from scipy import sparse, special
from threadpoolctl import threadpool_limits

from embryome.arrays import Floats, Ints
from embryome.errors import InputError

VARIANCES = np.geomspace(0.001, 50, 160)
SURVEY_STRIDE = 8
NEGLIGIBLE = 14.0  # a variance this far below the best in log likelihood carries no weight
GENES_PER_BLOCK = 256
LOG_2 = math.log(2)

compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc"})


@dataclass(frozen=True)
class Expression:
    """A Gaussian posterior for the log share of each cell's transcripts, cells x genes."""

    mean: Floats
    error: Floats


@compiled
def _log(x: float) -> float:
    bits = np.float64(x).view(np.int64)
    exponent = (bits - 0x3FE6A09E667F3BCD) >> 52  # leaves a mantissa between 1/√2 and √2
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    ratio = (mantissa - 1) / (mantissa + 1)
    square, series = ratio * ratio, 0.0
    for power in range(17, 0, -2):
        series = series * square + 2 / power
    return float(np.int32(exponent) * LOG_2 + ratio * series)


@compiled
def _rough_exp(x: float) -> float:
    """Good to four digits between -700 and 700."""
    exponent = np.int32(x / LOG_2 + 1023.5)
    rest = x - (exponent - 1023) * LOG_2
    series = 1 + rest * (1 + rest * (1 / 2 + rest * (1 / 6 + rest * (1 / 24))))
    return float(series * np.int64(np.int64(exponent) << 52).view(np.float64))


@compiled
def _solve_cells(exponents: Floats, q: float, w: Floats) -> None:
    """Sets w = W(exp(exponent - q)), by Winitzki's guess and one fourth-order step of Fritsch's."""
    for point in range(len(w)):
        x = max(exponents[point] - q, -600.0)
        power = _rough_exp(min(x, 30.0))
        soft = _log(1 + power) + max(x - 30, 0.0) if x > -12 else power
        guess = soft * (1 - _log(1 + soft) / (2 + soft))
        residual = x - guess - _log(guess)
        bend = 2 * (1 + guess) * (1 + guess + residual * (2 / 3))
        w[point] = guess * (
            1 + residual * (bend - residual) / ((1 + guess) * (bend - 2 * residual))
        )


@compiled
def _fit_variance(
    variance: float, q: float, counts: Floats, log_depths: Floats, weights: Floats, work: Floats
) -> tuple[float, float, float, float]:
    """From a guess of q: q, its slope in log variance, the log likelihood, and R.

    Leaves each point's w and d in the first two rows of `work`.
    """
    size, total = len(counts), 0.0
    w, d, exponents = work[0, :size], work[1, :size], work[2, :size]
    for point in range(size):
        total += counts[point]
    target = variance * total
    log_target = math.log(target)
    for point in range(size):
        exponents[point] = log_target + log_depths[point] + variance * counts[point]
    for _ in range(200):
        _solve_cells(exponents, q, w)
        reached = slope = 0.0
        for point in range(size):
            reached += weights[point] * w[point]
            slope += weights[point] * w[point] / (1 + w[point])
        # Newton's method, on whichever of the sum and its logarithm takes the shorter step.
        gap = reached - target if reached > target else reached * math.log(reached / target)
        if abs(gap) < 1e-6 * slope:
            break
        q += gap / slope
    # The term in w sums to zero at the solution, and cancels the first-order error in q.
    likelihood, drift = total * (1 - q), 0.0
    for point in range(size):
        d[point] = _log(w[point]) - log_target - log_depths[point] + q
        prior = (d[point] * d[point] / 2 + w[point]) / variance
        likelihood += weights[point] * (counts[point] * d[point] - prior - _log(1 + w[point]) / 2)
        drift += counts[point] * w[point] / (1 + w[point])
    remainder = slope / target
    drift = 1 + (variance * drift - target) / slope
    return q, drift, likelihood - math.log(remainder) / 2, remainder


@compiled
def _likelihoods(
    counts: Floats, log_depths: Floats, weights: Floats, q: float, work: Floats, fits: Floats
) -> float:
    """Fills each variance's q, slope and log likelihood, or -inf. Returns the best likelihood.

    A coarse survey comes first, since there can be two peaks. A walk then leaves each peak in
    both directions, until the likelihood is negligible.
    """
    last = len(VARIANCES) - 1
    spacing = math.log(VARIANCES[1] / VARIANCES[0])
    qs, slopes, likelihoods = fits[0], fits[1], fits[2]
    for index in range(last + 1):
        likelihoods[index] = -np.inf
    best = -np.inf
    for index in range(0, last + 1, SURVEY_STRIDE):
        qs[index], slopes[index], likelihoods[index], _ = _fit_variance(
            VARIANCES[index], q, counts, log_depths, weights, work
        )
        q = qs[index] + slopes[index] * spacing * SURVEY_STRIDE
        best = max(best, likelihoods[index])
    for peak in range(0, last + 1, SURVEY_STRIDE):
        before = likelihoods[max(peak - SURVEY_STRIDE, 0)]
        after = likelihoods[peak + SURVEY_STRIDE] if peak + SURVEY_STRIDE <= last else -np.inf
        if likelihoods[peak] < max(before, after):
            continue
        for direction in range(-1, 2, 2):
            known, index = peak, peak + direction
            while 0 <= index <= last:
                if likelihoods[index] == -np.inf:
                    q = qs[known] + slopes[known] * spacing * direction
                    qs[index], slopes[index], likelihoods[index], _ = _fit_variance(
                        VARIANCES[index], q, counts, log_depths, weights, work
                    )
                best = max(best, likelihoods[index])
                if likelihoods[index] < min(best - NEGLIGIBLE, likelihoods[known]):
                    break
                known, index = index, index + direction
    return best


@compiled
def _reach_without_reads(e: float, d: float, share: float, total: float, variance: float) -> float:
    """How far above its mode, in a cell with no read, the log posterior has fallen by a half."""
    for _ in range(100):
        rise = share * math.expm1(e)
        fall = e * (2 * d + e) / (2 * variance) + total * math.log1p(rise) - 0.5
        step = fall / ((d + e) / variance + total * (rise + share) / (1 + rise))
        e -= step
        if abs(step) < 1e-4 * e:
            break
    return e


@compiled
def _normalize_block(
    counts: Floats, log_depths: Floats, weights: Floats, start: float, results: Floats, work: Floats
) -> None:
    """Fills the mean and variance of d - q for each gene (row) at each point that has weight."""
    fits = np.empty((3, len(VARIANCES)))
    used = np.empty(counts.shape[1], np.int64)
    for gene in range(len(counts)):
        size, total = 0, 0.0
        for point in range(counts.shape[1]):
            if weights[gene, point] != 0:
                used[size] = point
                work[3, size], work[4, size] = counts[gene, point], log_depths[point]
                work[5, size] = weights[gene, point]
                work[6, size] = work[7, size] = 0.0
                size, total = size + 1, total + counts[gene, point]
        if total == 0:
            continue
        reads, depths, point_weights = work[3, :size], work[4, :size], work[5, :size]
        w, d, means, squares = work[0], work[1], work[6], work[7]
        best = _likelihoods(reads, depths, point_weights, start, work, fits)
        mass = q_mean = q_square = 0.0
        for index, variance in enumerate(VARIANCES):
            if fits[2, index] < best - NEGLIGIBLE:
                continue
            q, _, _, remainder = _fit_variance(
                variance, fits[0, index], reads, depths, point_weights, work
            )
            weight = math.exp(fits[2, index] - best)
            mass, q_mean = mass + weight, q_mean + weight * q
            q_square += weight * q * q
            for point in range(size):
                share = w[point] / (variance * total)
                inverse = 1 / (1 + w[point])
                spread = (1 + share * w[point] * inverse / remainder) * variance * inverse
                if reads[point] == 0:
                    guess = math.sqrt(spread)
                    spread = _reach_without_reads(guess, d[point], share, total, variance) ** 2
                means[point] += weight * d[point]
                squares[point] += weight * (d[point] * d[point] + spread)
        q_mean /= mass
        q_variance = q_square / mass - q_mean * q_mean
        for point in range(size):
            mean = means[point] / mass
            results[0, gene, used[point]] = mean - q_mean
            results[1, gene, used[point]] = squares[point] / mass - mean * mean + q_variance


def _depth_grid(log_depths: Floats) -> tuple[Floats, Floats]:
    """Chebyshev points over the depths, and the points x cells matrix that interpolates them."""
    middle = (log_depths.max() + log_depths.min()) / 2
    radius = max(float(np.ptp(log_depths)) / 2, 0.01)
    degree = 7 + math.ceil(4 * radius)
    points = chebyshev.chebpts1(degree + 1)
    at_cells = chebyshev.chebvander((log_depths - middle) / radius, degree)
    at_points = chebyshev.chebvander(points, degree)
    return middle + radius * points, np.linalg.solve(at_points.T, at_cells.T)


def normalize(counts: Floats | Ints | sparse.spmatrix, *, threads: int = 1) -> Expression:
    """Each gene's posterior in each cell, from raw counts of cells x all genes, dense or sparse.

    A gene with no read in any cell has no estimate, and gets NaN.
    """
    by_gene: Any = sparse.csr_array(counts.T) if sparse.issparse(counts) else np.asarray(counts).T
    values = by_gene.data if sparse.issparse(by_gene) else by_gene
    if not (np.isfinite(values).all() and (values >= 0).all()):
        raise InputError("the counts hold negative or missing values. Give raw counts.")
    depths = by_gene.sum(axis=0, dtype=np.float64)
    if not depths.all():
        raise InputError(f"{(depths == 0).sum()} cells have no reads. Leave them out.")
    n_cells = len(depths)
    grid, interpolation = _depth_grid(np.log(depths))
    log_depths = np.concatenate([np.log(depths), grid])
    mean, error = np.empty(by_gene.shape), np.empty(by_gene.shape)

    def fill(first: int) -> None:
        genes = slice(first, first + GENES_PER_BLOCK)
        block = by_gene[genes].toarray() if sparse.issparse(by_gene) else by_gene[genes]
        is_zero = block == 0
        padded = np.zeros((len(block), len(log_depths)))
        padded[:, :n_cells] = block
        weights = np.ascontiguousarray(np.hstack([~is_zero, is_zero @ interpolation.T]))
        results, work = np.zeros((2, *padded.shape)), np.empty((8, len(log_depths)))
        _normalize_block(padded, log_depths, weights, math.log(depths.sum()), results, work)
        shift, variance = np.where(
            is_zero, results[..., n_cells:] @ interpolation, results[..., :n_cells]
        )
        totals = padded.sum(axis=1, keepdims=True)
        totals[totals == 0] = np.nan
        mean[genes] = special.digamma(totals) + shift
        error[genes] = np.sqrt(special.polygamma(1, totals) + variance)

    # BLAS rounds differently on several threads, and the later fits would amplify that.
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        list(pool.map(fill, range(0, len(mean), GENES_PER_BLOCK)))
    return Expression(mean.T, error.T)
