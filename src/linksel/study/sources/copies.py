"""Rows of a user's table that repeat others, which a shuffled split would put on both of its sides."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from sklearn.decomposition import PCA

from linksel._core import FloatArray
from linksel.study.data.dataset import Codes

ABOVE_CHANCE = 10
FEWEST_ROWS = 30
FEWEST_FEATURES = 3
NEAR = 0.25
STRETCHES = 10
NAMES_TRIED = 5

SHARED_IN_A_RUN = 0.25
"""The share of a feature's variance within a class that neighbouring rows have in common."""
STANDARD_ERRORS = 4
JUMP_WIDTHS = (1, 2, 4, 8, 16)

CLUMPS_IN_A_CLASS = 10
"""Fewer and larger clumps are the shape of a class, which a model should learn."""
LARGEST_CLUMP = 1000
FEWEST_CLUMPED = 0.2
"""The share of rows, beyond chance."""
GAP_AFTER_ONE, GAP_AFTER_MANY = 8, 2
"""How many times further the next row is than a row's last copy."""
PROBES = 500
SEARCHED_DIMENSIONS = 8
LINKED_NEIGHBOURS = 12


def exact_copies(features: pd.DataFrame, codes: Codes) -> NDArray[np.bool_]:
    """The rows that repeat an earlier row and its label, unless the columns are coarse enough to explain them."""
    rows = pd.DataFrame({"features": pd.util.hash_pandas_object(features, index=False).to_numpy(), "class": codes})
    is_copy = rows.duplicated().to_numpy()
    if not is_copy.any() or (~is_copy).sum() < FEWEST_ROWS:
        return np.zeros(len(rows), bool)
    by_chance = np.prod([_share_of_equal_pairs(column) for _, column in features.items()])
    return is_copy & (_share_of_equal_pairs(rows["features"]) > ABOVE_CHANCE * by_chance)


def _share_of_equal_pairs(values: pd.Series) -> float:
    counts = values.value_counts(dropna=False).to_numpy(float)
    return float((counts * (counts - 1)).sum() / (len(values) * (len(values) - 1)))


def recording_column(names: pd.DataFrame, features: pd.DataFrame, codes: Codes) -> str | None:
    """The first of these columns whose rows are near copies wherever they share its value."""
    counts = names.dropna(axis=1).nunique()
    rng = np.random.default_rng(0)
    for name in counts.index[counts.between(2 * len(np.unique(codes)), len(names) / 2)][:NAMES_TRIED]:
        order = np.lexsort([rng.random(len(codes)), pd.factorize(names[name])[0]])
        if _neighbours_are_alike(_ranks(features)[order], codes[order]):
            return str(name)
    return None


def stretches(features: pd.DataFrame, codes: Codes) -> Codes | None:
    """Where neighbours are near copies, groups of consecutive rows of a class, cut where the rows jump furthest."""
    if not _neighbours_are_alike(ranks := _ranks(features), codes):
        return None
    groups = np.empty_like(codes, np.intp)
    for code in np.unique(codes):
        rows = np.flatnonzero(codes == code)
        steps, starts = _jumps(ranks[rows]), np.zeros(len(rows), np.intp)
        windows = filter(len, np.array_split(np.arange(len(steps)), STRETCHES - 1))
        cuts = np.array([window[steps[window].argmax()] for window in windows], np.intp)
        # A window with no jump lies within one recording, which stays whole if the class has enough others.
        jumps = cuts[steps[cuts] >= steps.max(initial=0) / 3]
        starts[1 + (jumps if len(jumps) >= 2 else cuts)] = 1
        groups[rows] = int(code) * STRETCHES + starts.cumsum()
    return pd.factorize(groups)[0]


def pieces(features: pd.DataFrame, codes: Codes, groups: Codes) -> Codes:
    """`stretches`, cut into pieces of about two recordings each. A stretch may hold many that are independent."""
    ranks = pd.DataFrame(_ranks(features))
    rest = ranks - ranks.groupby(codes).transform("mean")
    by_stretch = rest.groupby(groups)
    # A row has as much in common with each row of its recording as with the next one.
    with_stretch, with_next = (by_stretch.sum() ** 2).sum().sum(), (rest * by_stretch.shift()).sum().sum()
    rows = 2 * with_stretch / with_next if with_next > 0 else len(codes)
    return pd.factorize(groups * len(codes) + by_stretch.cumcount().to_numpy() // max(rows, 1))[0]


def clumps(features: pd.DataFrame, codes: Codes) -> Codes | None:
    """Where rows in any order lie in many small clumps with empty space around them, a group for each clump."""
    largest = min(len(codes) // (CLUMPS_IN_A_CLASS * len(np.unique(codes))), LARGEST_CLUMP)
    if largest < 2 or features.shape[1] < FEWEST_FEATURES:
        return None
    ranks = _ranks(features)
    tree, point_of_row = _points(ranks)
    share, radius = _clumped(tree, largest)
    if share < FEWEST_CLUMPED:
        return None
    # Coarse columns make clumps of their own, which remain when each column is shuffled.
    by_chance, _ = _clumped(_points(np.random.default_rng(0).permuted(ranks, axis=0))[0], largest)
    if share < FEWEST_CLUMPED + 2 * by_chance:
        return None
    _, neighbours = tree.query(tree.data, LINKED_NEIGHBOURS, distance_upper_bound=radius)
    near = np.nonzero(neighbours < tree.n)
    links = coo_array((np.ones(len(near[0]), bool), (near[0], neighbours[near])), shape=(tree.n, tree.n))
    return connected_components(links, directed=False)[1][point_of_row]


def _points(ranks: FloatArray) -> tuple[KDTree, Codes]:
    """The distinct rows, and which of them each row is."""
    point_of_row = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(ranks), index=False))[0]
    points = ranks[np.unique(point_of_row, return_index=True)[1]]
    if min(points.shape) > SEARCHED_DIMENSIONS:  # a tree cannot search more in good time
        points = PCA(SEARCHED_DIMENSIONS, random_state=0).fit_transform(points)
    return KDTree(points), point_of_row


def _clumped(tree: KDTree, largest: int) -> tuple[float, float]:
    """The share of points, beyond chance, with a gap between their copies and all others; and a distance within it.

    Among independent points that fill d dimensions, k ln(r[k + 1] / r[k]) is exponential with the mean 1 / d, where
    r[k] is the distance to the k-th neighbour.
    """
    if tree.n < FEWEST_ROWS:
        return 0, 0
    probes = np.random.default_rng(0).permutation(tree.n)[:PROBES]
    k = np.arange(1, min(largest, tree.n // CLUMPS_IN_A_CLASS) + 1)
    distances = np.maximum(tree.query(tree.data[probes], len(k) + 2)[0][:, 1:], 1e-12)
    widening = np.diff(np.log(distances), axis=1)
    gap = np.maximum(np.log(GAP_AFTER_ONE) / k, np.log(GAP_AFTER_MANY))
    dimensions = np.log(2) / max(np.median(k * widening), 1e-3)
    by_chance = 1 - np.prod(1 - np.exp(-dimensions * k * gap))
    clumped = np.flatnonzero((widening > gap).any(axis=1))
    if len(clumped) < FEWEST_ROWS:
        return 0, 0
    last = np.where(widening > gap, widening, 0)[clumped].argmax(axis=1)
    radius = np.median(np.sqrt(distances[clumped, last] * distances[clumped, last + 1]))
    return max(len(clumped) / len(probes) - by_chance, 0), radius


def _ranks(features: pd.DataFrame) -> FloatArray:
    return features.rank(na_option="bottom", pct=True).to_numpy()


def _steps(ranks: FloatArray) -> FloatArray:
    return np.abs(np.diff(ranks, axis=0)).sum(axis=1)


def _jumps(ranks: FloatArray) -> FloatArray:
    """How far the rows after each step lie from those before it. Sums of several rows see a jump through noise."""
    squares = np.zeros(len(ranks) - 1)
    for width in JUMP_WIDTHS:
        sums = np.pad(ranks, [(width, width - 1), (0, 0)], "symmetric").cumsum(axis=0)
        squares += ((sums[2 * width :] - 2 * sums[width:-width] + sums[: -2 * width]) ** 2).sum(axis=1) / width
    return np.sqrt(squares)


def _neighbours_are_alike(ranks: FloatArray, codes: Codes) -> bool:
    """Whether each row is far nearer to the previous one of its class than to others of it, as in a recording.

    That is so over all features together or, where the rows are noisy, in two of them. A table that is merely sorted
    does not count.
    """
    if len(ranks) < FEWEST_ROWS or ranks.shape[1] < FEWEST_FEATURES:
        return False
    rng = np.random.default_rng(0)
    steps, random_steps, (shared, total) = [], [], np.zeros((2, ranks.shape[1]))
    for code in np.unique(codes):
        rows = ranks[codes == code]
        keys = _sort_keys(rows)
        unsorted = np.delete(rows, keys, axis=1)
        steps.append(_steps(unsorted))
        random_steps.append(_steps(rng.permutation(unsorted)))
        # Other features may follow a key, or one that the table no longer has.
        trends = np.hstack([np.vander(key, 4) for key in (np.linspace(0, 1, len(rows)), *rows.T[keys])])
        rest = rows - trends @ np.linalg.lstsq(trends, rows)[0]
        shared += (rest[1:] * rest[:-1]).sum(axis=0)
        total += len(rows) * rows.var(axis=0)
    is_near = np.median(np.concatenate(steps)) < NEAR * np.median(np.concatenate(random_steps))
    second_most = np.sort(shared / np.maximum(total, 1e-9))[-2]
    return bool(is_near or second_most > max(SHARED_IN_A_RUN, STANDARD_ERRORS / np.sqrt(len(codes))))


def _sort_keys(ranks: FloatArray) -> list[int]:
    """The columns that the rows are sorted by. Each is in order wherever those before it tie."""
    keys, steps = [], np.diff(ranks, axis=0)
    while len(in_order := np.flatnonzero((steps > 0).any(axis=0) != (steps < 0).any(axis=0))):
        keys.append(int(in_order[0]))
        steps = steps[steps[:, keys[-1]] == 0]
    return keys
