"""An estimate is a value with its 95% interval, or null with the reason."""

from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

Z = 1.959963984540054

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


class Estimate(TypedDict):
    value: float | None
    low: NotRequired[float]
    high: NotRequired[float]
    reason: NotRequired[str]


def estimate(value: Any, low: Any, high: Any) -> Estimate:
    # Rounding can leave a bound a hair on the wrong side of a value of 0 or 1.
    return {"value": float(value), "low": float(min(low, value)), "high": float(max(high, value))}


def undefined(reason: str) -> Estimate:
    return {"value": None, "reason": reason}


def difference(first: Estimate, second: Estimate) -> Estimate:
    """Of two independent estimates, with an interval recovered from theirs (the MOVER method)."""
    a, b = first["value"], second["value"]
    if a is None or b is None:
        return undefined(first.get("reason") or second["reason"])
    below = np.hypot(a - first["low"], second["high"] - b)
    above = np.hypot(first["high"] - a, b - second["low"])
    return estimate(a - b, a - b - below, a - b + above)


def median(values: Floats) -> Estimate:
    """With the order statistics that enclose it. There must be a value."""
    ordered = np.sort(values)
    rank = max(int((len(ordered) - Z * np.sqrt(len(ordered))) / 2) - 1, 0)
    return estimate(np.median(ordered), ordered[rank], ordered[-1 - rank])


def wilson(share: ArrayLike, size: ArrayLike) -> tuple[Floats, Floats]:
    p, n = np.asarray(share, float), np.asarray(size, float)
    centre = p + Z**2 / (2 * n)
    half = Z * np.sqrt(p * (1 - p) / n + Z**2 / (4 * n**2))
    scale = 1 + Z**2 / n
    return np.clip((centre - half) / scale, 0, 1), np.clip((centre + half) / scale, 0, 1)


def clustered_rates(hits: Floats, sizes: Floats, groups: Ints) -> tuple[Floats, Floats, Floats]:
    """Each group's share of hits with its bounds, from its clusters' hits and sizes.

    The Wilson interval uses the sample size that the spread between clusters is worth, at
    most the real one. With no spread to go by (one cluster, or a share of 0 or 1), it uses
    the number of clusters. Every group must have something to count.
    """
    total, clusters = np.bincount(groups, sizes), np.bincount(groups, sizes > 0)
    share = np.minimum(np.bincount(groups, hits) / total, 1)
    variance = np.bincount(groups, (hits - share[groups] * sizes) ** 2) / total**2
    with np.errstate(divide="ignore", invalid="ignore"):
        effective = np.minimum(total, share * (1 - share) / variance)
    has_spread = (clusters > 1) & (share > 0) & (share < 1)
    return share, *wilson(share, np.where(has_spread, effective, clusters))


def clustered_rate(hits: Floats, sizes: Floats) -> Estimate:
    one_group = np.zeros(len(hits), np.int64)
    return estimate(*(each[0] for each in clustered_rates(hits, sizes, one_group)))


class Rate(Estimate):
    count: float
    n: int


def rates(hits: ArrayLike, clusters: ArrayLike, why_none: str) -> list[Rate]:
    """A rate for each row of `hits`, which has each unit's hit, from 0 to 1."""
    hit = np.asarray(hits, float)
    kinds, units = hit.shape
    counts = [int(count) if count.is_integer() else count for count in hit.sum(axis=1).tolist()]
    found = [undefined(why_none)] * kinds
    if units:
        keys, cluster = np.unique(clusters, return_inverse=True)
        cells = (np.arange(kinds)[:, None] * len(keys) + cluster).ravel()
        sums, sizes = np.bincount(cells, hit.ravel()), np.bincount(cells)
        owners = np.repeat(np.arange(kinds), len(keys))
        bounds = clustered_rates(sums.astype(float), sizes.astype(float), owners)
        found = list(map(estimate, *(each.tolist() for each in bounds)))
    return [
        cast(Rate, {**each, "count": count, "n": units})
        for each, count in zip(found, counts, strict=True)
    ]


def rate(
    hits: ArrayLike, clusters: ArrayLike, why_none: str = "There is nothing to count."
) -> Rate:
    """From each unit's hit and the key of its cluster."""
    return rates(np.asarray(hits, float)[None], clusters, why_none)[0]


def paired_difference(differences: ArrayLike, clusters: ArrayLike, why_none: str) -> Estimate:
    """The mean of differences between -1 and 1, with a cluster-robust interval.

    One cluster that goes each way is added, as Bonett and Price do for single pairs, so that
    a few identical answers do not give an interval of no width.
    """
    each = np.asarray(differences, float)
    if not len(each):
        return undefined(why_none)
    cluster = np.unique(clusters, return_inverse=True)[1]
    size = np.bincount(cluster).mean()
    sums = np.append(np.bincount(cluster, each), [size, -size])
    sizes = np.append(np.bincount(cluster), [size, size])
    centre = sums.sum() / sizes.sum()
    half = Z * np.sqrt(((sums - centre * sizes) ** 2).sum()) / sizes.sum()
    return estimate(each.mean(), max(centre - half, -1), min(centre + half, 1))


def _ranks(values: ArrayLike) -> Floats:
    _, place, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(ties) - (ties - 1) / 2)[place]


def spearman(x: Sequence[float], y: Sequence[float]) -> Estimate:
    """With Bonett and Wright's interval, which for three points is the whole range."""
    if len(x) < 3 or len(set(x)) < 2 or len(set(y)) < 2:
        return undefined("It needs three models or more, whose rates differ.")
    rho = float(np.corrcoef(_ranks(x), _ranks(y))[0, 1])
    if len(x) == 3:
        return estimate(rho, -1, 1)
    # A perfect order is treated as one swap short of it, or the interval would have no width.
    nearly = 1 - 12 / (len(x) * (len(x) ** 2 - 1))
    centre = np.arctanh(np.clip(rho, -nearly, nearly))
    half = Z * np.sqrt((1 + rho**2 / 2) / (len(x) - 3))
    return estimate(rho, np.tanh(centre - half), np.tanh(centre + half))


def chance_corrected_bounds(
    observed: ArrayLike, expected: ArrayLike, variance: ArrayLike, clusters: ArrayLike
) -> tuple[Floats, Floats]:
    """Bounds on `1 - observed / expected`, both being disagreements, given its variance.

    The variance becomes an effective sample size for a Wilson interval on the observed
    disagreement. Where that size is zero or not finite, the number of clusters stands in.
    """
    do, de, spread = (np.asarray(each, float) for each in (observed, expected, variance))
    with np.errstate(divide="ignore", invalid="ignore"):
        size = do * (1 - do) / (de**2 * spread)
        usable = np.isfinite(size) & (size > 0) & (spread > 1e-20)
        low, high = wilson(do, np.where(usable, size, clusters))
        return np.clip(1 - high / de, -1, 1), np.clip(1 - low / de, -1, 1)
