"""A logger's precipitation: the time that each total covers, and totals that run on from row to row."""

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.tables import DAY_US, HOUR_US, MINUTE_US, regular_steps, usual_step
from linksel.weather.reports import IN_A_GAP, TOO_LONG, LeftOut, Logged, RainTotals, Totals, leave_out, too_long
from linksel.weather.timeline import last_of_each, rows_where

NOISE_MM = 0.002  # a model's totals are packed in few bits, so one that holds its value wavers by this much
FEW_TIPS_MM = 0.55  # a tipping bucket repeats one or two tips for hours
EMPTIED_MM = 5.0  # no gauge's noise makes its count fall by this much
SLACK = 1.05  # a logger's clock drifts


def intervals(log: Logged, kind: RainTotals | None, source: object, notes: list[str], left_out: LeftOut) -> Totals:
    """Each total covers the time since the row before, up to the longest regular interval. The stamps must rise."""
    time, depth_mm = log.time, log.depth_mm
    if kind is None and (kind := log.kind) != "running":
        require_amounts(log, source)
    if kind == "running":
        notes.append("The precipitation is a running total, so each row's amount is its rise since the row before.")
        time, depth_mm = _rises(time, depth_mm, source, notes, left_out)
    forward = log.stamped_at_start and kind != "running"
    steps = np.diff(time)
    regular = regular_steps(steps)
    fine = regular[regular <= SLACK * HOUR_US]
    if len(regular) > len(fine) and not np.isnan(depth_mm).all():  # some rows are too far apart for a rate
        depth_mm = _without_coarse(steps, depth_mm, regular[len(fine) :], forward, source, left_out)
    longest = int(fine[-1]) if len(fine) else HOUR_US
    beside = steps[-1:] if forward else steps[:1]  # the row at the end has no neighbour on its own side
    edge = min(int(beside[0]), longest) if len(beside) and _is_near(beside, fine).all() else longest
    gaps = steps > SLACK * longest
    if len(regular) > len(fine):
        gaps &= ~_is_near(steps, regular)
    steps[gaps] = longest
    lengths = np.append(steps, edge) if forward else np.append(edge, steps)
    since = "until the next row" if forward else "since the row before"
    notes.append(f"Each precipitation total covers the time {since}, up to {longest / MINUTE_US:.3g} min.")
    if forward:
        return Totals(time, np.add(time, lengths, out=lengths), depth_mm)
    return Totals(np.subtract(time, lengths, out=lengths), time, depth_mm)


def require_amounts(log: Logged, source: object) -> None:
    """Refuse values that contradict being each row's own amount or, if nothing says that they are, that leave it open.

    Rain eases about as often as it grows, which a running total does not. Some showers are brief, while a rolling sum
    shows each one for the whole of its window. Until two rows in succession are wet, all three are the same.
    """
    known = rows_where(~np.isnan(log.depth_mm))
    time, depth_mm = log.time[known], log.depth_mm[known]
    is_wet = depth_mm > NOISE_MM
    if not (is_wet[1:] & is_wet[:-1]).any():
        return
    rises, falls, is_held = _course(time, depth_mm)
    first, end = np.flatnonzero(np.diff(is_wet, prepend=False, append=False)).reshape(-1, 2).T
    is_whole = (first > 0) & (end < len(time))
    window = HOUR_US if usual_step(time[:10_000]) < HOUR_US / SLACK else 3 * HOUR_US
    has_brief_shower = (time[end[is_whole]] - time[first[is_whole] - 1] <= window).any()
    only_climbs = is_wet.all() and not falls and 2 <= rises < len(time) / 2 and depth_mm[0] > EMPTIED_MM
    if is_held or only_climbs or rises >= max(50, 8 * falls):
        finding = "keeps rising and then holding its value, as a running total does"
    elif not has_brief_shower and len(first) >= 20:
        finding = "never stops soon after it starts, as in a sum over the last hour or day"
    elif log.kind is None and not (has_brief_shower and 3 * falls >= 2 * rises):
        finding = "may be each row's own amount, a running total or a rolling sum, and its heading does not say which"
    else:
        return
    raise InputError(
        f'{source}: the precipitation {finding}. If each row has its own amount, give `rain_totals="interval"`; if it '
        'counts up, give `rain_totals="running"`. A rolling sum cannot be read, so map a column of amounts or rates.'
    )


def require_rates(
    time: np.ndarray, rain_mm_h: FloatArray, column: str, kind: RainTotals | None, source: object
) -> None:
    """Refuse a running total under the heading of a rate."""
    rows = last_of_each(time)
    if kind == "running" or _course(time[rows], rain_mm_h[rows])[2]:
        finding = "is said to count up" if kind else "keeps rising and then holding its value"
        raise InputError(
            f"{source}: {column} is named as a rate, but {finding}, as a running total does. If it is one, name it "
            'precipitation_mm and give `rain_totals="running"`; if it is a rate, give `rain_totals="interval"`.'
        )


def _course(time: np.ndarray, values: FloatArray) -> tuple[int, int, bool]:
    """From one wet row to the next: the rises, the falls, and whether it only climbs and then holds for hours."""
    rows = np.flatnonzero((values[1:] > NOISE_MM) & (values[:-1] > NOISE_MM))
    change, steps = values[rows + 1] - values[rows], time[rows + 1] - time[rows]
    rises, falls = int(np.sum(change > NOISE_MM)), int(np.sum(change < -NOISE_MM))
    held = steps[(np.abs(change) <= NOISE_MM) & (values[rows] > FEW_TIPS_MM)].sum()
    return rises, falls, rises >= max(2, 4 * falls) and held >= max(3 * HOUR_US, steps.sum() / 3)


def _rises(
    time: np.ndarray, count_mm: FloatArray, source: object, notes: list[str], left_out: LeftOut
) -> tuple[np.ndarray, FloatArray]:
    """The stamps that have a count, and the rain before each. A count that halves was reset; a small dip is noise."""
    time, count = time[~np.isnan(count_mm)], count_mm[~np.isnan(count_mm)]
    dropout = np.zeros(len(time), bool)  # one row of 0, after which the count is back
    dropout[1:-1] = (count[1:-1] == 0) & (count[:-2] > EMPTIED_MM) & (count[2:] >= count[:-2])
    time, count = time[~dropout], count[~dropout]
    if not len(time):
        return time, count
    change = np.diff(count, prepend=np.nan)
    reset = (change < -NOISE_MM) & (count <= -change)
    timed = _timed_resets(time, count, change, reset)
    if not timed.any() and (size_mm := _counter_size_mm(count, change)):
        notes.append(f"The running total starts again each time that it reaches {size_mm:g} mm.")
        count = count + size_mm * np.cumsum(change < -NOISE_MM)
        change, reset = np.diff(count, prepend=np.nan), np.zeros(len(count), bool)
    if np.sum((change < -0.15) & (count > 0) & ~timed) > max(10, 0.1 * np.sum(change > 0.15)):
        raise InputError(
            f"{source}: the precipitation keeps falling back, as a running total does not. "
            'If each row has its own amount, give `rain_totals="interval"`.'
        )
    emptied = (change < -EMPTIED_MM) & ~timed & (~reset | (count > 4 * EMPTIED_MM))  # a weighing gauge keeps some water
    reset |= timed | emptied
    highest = pd.Series(count).groupby(np.cumsum(reset)).cummax().to_numpy()
    rise = np.select([emptied, reset], [np.nan, count], np.diff(highest, prepend=np.nan))
    if not reset[0]:
        leave_out(left_out, count[0], "the running total had reached it before the first row")
        rise[0] = np.nan if count[0] > 0 else 0
    steps = np.diff(time)
    usual = max(regular_steps(steps), default=HOUR_US)
    after_gap = np.append(False, steps > SLACK * max(usual, HOUR_US))
    leave_out(left_out, rise[after_gap], IN_A_GAP)
    return time, np.where(after_gap, np.nan, np.where(rise < NOISE_MM, 0, np.round(rise, 6)))


def _counter_size_mm(count_mm: FloatArray, change_mm: FloatArray) -> float | None:
    """The count at which a counter overflows, if it falls only from near its top, and by rain of an ordinary amount."""
    fell, rises = np.flatnonzero(change_mm < -NOISE_MM), change_mm[change_mm > NOISE_MM]
    if not 0 < len(fell) <= len(rises) / 4:
        return None
    tip_mm, top_mm = round(rises.min(), 3), count_mm.max()
    tips = max(round(top_mm / tip_mm), 100)
    size_mm = tip_mm * min(base ** np.ceil(np.log(tips) / np.log(base) - 1e-9) for base in (2, 10))  # bits or digits
    if len(fell) >= 5 and top_mm < 0.98 * size_mm:
        size_mm = top_mm
    is_from_top = np.median(count_mm[fell - 1]) >= 0.8 * size_mm and np.all(
        size_mm + change_mm[fell] <= 3 * rises.max()
    )
    return float(size_mm) if is_from_top else None


def _timed_resets(time: np.ndarray, count_mm: FloatArray, change_mm: FloatArray, fell: np.ndarray) -> np.ndarray:
    """The rows at which a clock resets the count, each day or hour. In rain, that may leave it as high as it was."""
    for period in (DAY_US, HOUR_US) if fell.any() else ():
        phase = (time + MINUTE_US // 2) % period // MINUTE_US
        timed = phase == np.bincount(phase[fell]).argmax()
        survived = timed & (np.abs(change_mm) <= NOISE_MM) & (count_mm > NOISE_MM)
        slack = 0.05 if period == DAY_US else 0.2  # a single tip in each of two hours is common
        if (
            not timed.all()
            and (fell & timed).sum() >= max(0.6 * fell.sum(), 2)
            and survived.sum() <= slack * fell.sum()
        ):
            return timed
    return np.zeros(len(time), bool)


def _is_near(steps: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    return np.any([np.zeros(len(steps), bool), *(abs(steps - size) <= (SLACK - 1) * size for size in lengths)], axis=0)


def _without_coarse(
    steps: np.ndarray, depth_mm: FloatArray, lengths: np.ndarray, forward: bool, source: object, left_out: LeftOut
) -> FloatArray:
    """Totals over more than an hour stand only if all are dry. Keeping the dry ones alone would flatter the site."""
    near = _is_near(steps, lengths)
    coarse = np.append(near, near[-1]) if forward else np.append(near[0], near)
    if coarse.all() or np.nansum(depth_mm[coarse]) > np.nansum(depth_mm[~coarse]):
        raise too_long(lengths[0] / HOUR_US, source)
    leave_out(left_out, depth_mm[coarse], TOO_LONG)
    return np.where(coarse, np.nan, depth_mm) if (depth_mm[coarse] > 0).any() else depth_mm
