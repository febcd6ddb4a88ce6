"""A logger's precipitation: the time that each total covers, and totals that run on from row to row."""

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.weather.quantities import DAY_US, HOUR_US, MINUTE_US, SECOND_US, usual_step
from linksel.weather.reports import IN_A_GAP, TOO_LONG, LeftOut, Logged, RainTotals, Totals, leave_out, too_long

NOISE_MM = 0.002  # a model's totals are packed in few bits, so one that holds its value wavers by this much
FEW_TIPS_MM = 0.55  # a tipping bucket repeats one or two tips for hours
EMPTIED_MM = 5.0  # no gauge's noise makes its count fall by this much
SLACK = 1.05  # a logger's clock drifts


def intervals(log: Logged, kind: RainTotals | None, source: object, notes: list[str], left_out: LeftOut) -> Totals:
    """Each total covers the time since the row before, up to the longest regular interval. The stamps must rise."""
    time, depth_mm = log.time, log.depth_mm
    if kind is None:
        _refuse_rolling(time, depth_mm, source)
        refuse_running(time, depth_mm, source)
    if kind == "running":
        notes.append("The precipitation is a running total, so each row's amount is its rise since the row before.")
        time, depth_mm = _rises(time, depth_mm, source, left_out)
    forward = log.stamped_at_start and kind != "running"
    steps = np.diff(time)
    regular = _regular_steps(steps)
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


def refuse_running(time: np.ndarray, depth_mm: FloatArray, source: object) -> None:
    """A running total rises, holds its value and falls only to be reset. Rain eases as often as it grows."""
    wet = np.flatnonzero(depth_mm > NOISE_MM)
    if len(wet) < 4:
        return
    known = np.cumsum(~np.isnan(depth_mm), dtype=np.int32)[wet]
    depth, stamps, follows = depth_mm[wet], time[wet], np.diff(known) == 1
    change, steps = np.diff(depth), np.diff(stamps)
    # A longer interval holds more of the same rain, which is no rise.
    rose = follows & (change > NOISE_MM) & np.append(True, depth[2:] / steps[1:] > 1.001 * depth[1:-1] / steps[:-1])
    rises, falls = rose.sum(), (follows & (change < -NOISE_MM)).sum()
    run = np.cumsum(np.append(False, ~follows | (np.abs(change) > NOISE_MM)))
    is_clear = rises >= 6  # with so many rises and no falls, a short hold is enough
    held = (np.bincount(run)[run] >= (2 if is_clear else 3)) & (depth > FEW_TIPS_MM)
    share = depth[held].sum() / depth.sum()
    longest_hold = np.bincount(run[1:], steps * (held[1:] & (np.diff(run) == 0))).max()
    climbs = rises >= 2 or (rises == 1 and longest_hold >= 3 * HOUR_US)
    never_stops = rises >= max(50, 8 * falls, 5 * (~follows).sum())  # a model's drizzle leaves few holds
    holds = share >= (0.1 if is_clear else 0.5) or never_stops
    if climbs and falls <= rises / 4 and holds:
        raise InputError(
            f"{source}: the precipitation keeps rising and then holding its value, as a running total does. "
            'If it is one, give `rain_totals="running"`; if each row has its own amount, give `rain_totals="interval"`.'
        )


def _refuse_rolling(time: np.ndarray, depth_mm: FloatArray, source: object) -> None:
    """In a sum over the last n rows each tip shows n times, so every nth row of a wet spell adds up to the same."""
    wet = np.flatnonzero(depth_mm > 0)[:100_000]
    spell = np.cumsum(np.diff(wet, prepend=wet[:1]) > 1)
    lengths = np.bincount(spell)
    for window, name in ((DAY_US, "24 hours"), (HOUR_US, "hour")) if len(lengths) >= 3 else ():
        rows = round(window / usual_step(time[:10_000]))
        if 3 <= rows <= np.median(lengths):
            sums = np.bincount(spell * rows + wet % rows, depth_mm[wet], len(lengths) * rows).reshape(-1, rows)
            rolls = np.ptp(sums, axis=1) <= 1e-6 * sums[:, 0]
            telling = sums[rolls & (lengths % rows > 0), 0]  # steady rain for whole hours adds up alike too
            if rolls.mean() > 0.6 and len(np.unique(telling.round(3))) >= 3:
                raise InputError(
                    f"{source}: each row's precipitation is the sum over the last {name}, so rain would count twice. "
                    'Map a column of amounts or rates; if each row has its own, give `rain_totals="interval"`.'
                )


def _rises(time: np.ndarray, count_mm: FloatArray, source: object, left_out: LeftOut) -> tuple[np.ndarray, FloatArray]:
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
    usual = max(_regular_steps(steps), default=HOUR_US)
    after_gap = np.append(False, steps > SLACK * max(usual, HOUR_US))
    leave_out(left_out, rise[after_gap], IN_A_GAP)
    return time, np.where(after_gap, np.nan, np.where(rise < NOISE_MM, 0, np.round(rise, 6)))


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


def _regular_steps(steps: np.ndarray) -> np.ndarray:
    """The intervals that a log keeps to, shortest first: those that mostly come in runs, or that are common.

    Rows lost here and there leave longer steps too, but singly. A log with no pattern is given its usual range.
    """
    if len(steps) < 2 or steps.min() == steps.max():
        return steps[:1].copy()
    size = steps.astype(np.float32)
    size /= SECOND_US
    size = np.where(size < 50, np.rint(size), np.rint(size / 60) * 60)
    in_run = np.append(size[1:] == size[:-1], False)
    in_run[1:] |= in_run[:-1].copy()
    sizes, counts = np.unique(size, return_counts=True)
    in_runs = np.bincount(np.searchsorted(sizes, size[in_run]), minlength=len(sizes))
    fine = sizes <= 3600
    common = fine & (counts >= 2) & ((counts >= 0.1 * len(steps)) | (counts * sizes >= 0.15 * (counts @ sizes)))
    regular = common | ((in_runs >= np.where(fine, 2, 3)) & (2 * in_runs >= counts)) | (2 * counts > len(steps))
    found = [np.median(steps[size == length][:10_000]) for length in sizes[regular][-20:]]
    if 2 * counts[regular].sum() < len(steps):
        found.append(min(np.quantile(steps, 0.9, method="higher"), HOUR_US))
    return np.unique(np.array(found, np.int64))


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
