import numpy as np
import pytest

from linksel import InputError, load_equipment
from linksel.policies import (
    Bandit,
    Decisions,
    Forecaster,
    History,
    Hysteresis,
    LevelAndSlope,
    Readings,
    Rule,
    SnrPolicy,
    built_in_policies,
)
from linksel.policies.history import TrafficCounter, descend
from linksel.policies.hop import SwitchedHop
from tests.dead_links import assert_never_moves_to_a_dead_link, hostile_snr_db

HOP = SwitchedHop(1000)
DOWN = -8


def readings(rf, fso, thz, step_s=1):
    """From each link's margins in dB."""
    margins = np.column_stack(np.broadcast_arrays(np.atleast_1d(rf), fso, thz))
    values = dict(zip(HOP.snr_ranges, (margins + HOP.required_snr_db).T, strict=True))
    return Readings(step_s * np.arange(len(margins), dtype=float), values)


def run(policy, seen):
    link, confidence, reason = policy.decide(seen, policy.start())
    return [policy.links[at] for at in link], confidence, [policy.reasons[at] for at in reason]


def wandering(steps, seed, lost=0.01):
    rng = np.random.default_rng(seed)
    swing = 4 + 9 * np.sin(np.arange(steps)[:, None] / [40, 23])
    fso, thz = (swing + rng.normal(0, 2, swing.shape)).T
    return readings(30, np.where(rng.random(steps) < lost, np.nan, fso), thz, step_s=10)


def test_hysteresis_fails_over_at_once_and_returns_after_three_good_samples():
    usable = np.array([1, 0, 1, 0, 1, 1, 1, 1])
    links, _, reasons = run(Hysteresis(HOP, 0, 0, hold_s=2), readings(30, np.where(usable, 10, DOWN), DOWN))
    assert links == ["FSO", "RF", "RF", "RF", "RF", "RF", "FSO", "FSO"]
    assert [reasons[at] for at in (0, 1, 4, 6)] == ["best link", "failed over", "holding", "returned"]


def test_hysteresis_waits_for_the_band_and_keeps_a_thin_link_if_nothing_is_better():
    policy = Hysteresis(HOP, leave_db=3, band_db=2, hold_s=0)
    assert run(policy, readings(30, [9, 4, 2, 4, 6], DOWN))[0] == ["FSO", "FSO", "RF", "RF", "FSO"]
    links, _, reasons = run(policy, readings([1, 1, 2, DOWN], [DOWN, 2, 2.5, DOWN], DOWN))
    assert (links, reasons[-1]) == (["RF"] * 4, "no link is usable")


def test_one_good_reading_after_a_long_silence_is_not_a_hold():
    assert run(Hysteresis(HOP, hold_s=60), readings(30, [DOWN, 10], DOWN, step_s=3600))[0] == ["RF", "RF"]


@pytest.mark.parametrize(
    ("rule", "link"), [("least-energy", "FSO"), ("highest-snr", "RF"), ("highest-capacity", "THz")]
)
def test_the_rules_choose_from_measured_snr(rule, link):
    # THz at an SNR of 8 dB carries 8.64 GHz × log2(1 + 10^0.2) = 11.8 Gbit/s, at 5.1 nJ/bit against FSO's 4.
    assert run(Rule(HOP, rule), readings(30, 10, 5))[0] == [link]


class AlwaysOptical(SnrPolicy):
    own_reasons = ("mine",)

    def choose(self, readings, valid, state):
        return Decisions(np.ones(len(valid), int), np.ones(len(valid)), np.zeros(len(valid), int))


def on_snr(hop):
    own = {"slope": Hysteresis(hop, 2, 1, 20, 30), "own": AlwaysOptical(hop), "rash": Forecaster(hop, None, 0, 50)}
    return {name: policy for name, policy in built_in_policies(hop).items() if policy.ranges} | own


@pytest.mark.parametrize("name", on_snr(HOP))
def test_only_when_no_link_can_be_read_is_the_safe_one_taken_blindly(name):
    links, confidence, reasons = run(on_snr(HOP)[name], readings([np.nan, 900], [np.nan, np.inf], np.nan))
    assert (links, reasons) == (["RF", "RF"], ["missing: RF_snr_db", "out-of-range: RF_snr_db"])
    assert not confidence.any()


@pytest.mark.parametrize("bad", [np.nan, 900, -999])
def test_the_link_in_use_is_kept_through_three_lost_polls(bad):
    assert run(Hysteresis(HOP), readings([bad] * 4, 20, DOWN))[0] == ["FSO"] * 4
    assert run(Hysteresis(HOP), readings(30, 20, [DOWN, bad, bad, DOWN]))[0] == ["FSO"] * 4
    assert run(Hysteresis(HOP), readings(30, [20, *[bad] * 4], DOWN))[0] == ["FSO"] * 4 + ["RF"]
    assert run(Hysteresis(HOP, lost_polls=1), readings(30, [20, bad, bad], DOWN))[0] == ["FSO", "FSO", "RF"]


def test_it_is_not_kept_if_it_was_near_its_threshold_is_reported_down_or_was_read_long_ago():
    assert run(Hysteresis(HOP), readings(30, [20, 4, np.nan], DOWN))[0] == ["FSO", "FSO", "RF"]
    assert run(Hysteresis(HOP), readings(30, [20, -np.inf], DOWN))[0] == ["FSO", "RF"]
    assert run(Hysteresis(HOP), readings(30, [20, np.nan, np.nan], DOWN, step_s=2000))[0] == ["FSO", "FSO", "RF"]


@pytest.mark.parametrize("margin_db", [20, 4, DOWN])
def test_two_like_links_that_are_polled_in_turn_do_not_flap(margin_db):
    seen = readings([margin_db, *[margin_db, np.nan] * 20], [margin_db, *[np.nan, margin_db] * 20], DOWN)
    assert len(set(run(Hysteresis(HOP), seen)[0])) == 1


def test_a_thin_backup_is_not_left_for_a_link_that_flaps():
    links = run(Hysteresis(HOP, hold_s=60), readings(1, [20, DOWN] * 50, DOWN))[0]
    assert links == ["FSO", "RF", "FSO"] + ["RF"] * 97


def test_the_hold_doubles_while_a_link_flaps_and_is_forgiven_once_it_has_lasted():
    def spell(good):
        return [DOWN] + [20] * good

    fso = [20, *spell(12), *spell(22), *spell(42), *spell(82), *spell(200), *spell(20)]
    links = "".join(link[0] for link in run(Hysteresis(HOP, hold_s=10), readings(30, fso, DOWN))[0])
    assert [len(away) - 1 for away in links.split("F") if away] == [10, 20, 40, 80, 80, 10]


@pytest.mark.parametrize("equipment", ["itu", "paper-literal", "e-band-fso"])
@pytest.mark.parametrize("name", on_snr(HOP))
def test_no_policy_moves_to_a_dead_link_while_another_is_working_or_unknown(equipment, name):
    hop = SwitchedHop(1000, equipment)
    snr_db, is_dead = hostile_snr_db(hop.required_snr_db, 3000)
    time_s = np.random.default_rng(1).integers(0, 3, len(snr_db)).cumsum() * 10.0
    policy = on_snr(hop)[name]
    link = policy.decide(Readings(time_s, dict(zip(hop.snr_ranges, snr_db.T, strict=True))), policy.start()).link
    assert_never_moves_to_a_dead_link(link, snr_db, is_dead, hop.required_snr_db)


def test_the_band_applies_to_a_link_that_is_only_just_faster():
    # THz matches FSO's 10 Gbit/s at an SNR of 6 + 10 log10(2^(10 / 8.64) - 1) = 6.9 dB, a margin of 3.9 dB.
    seen = readings(30, 20, [0, 6, 0, 6.8, 7, 4.5, 3.5])
    assert run(Hysteresis(HOP, 0, 0, 0), seen)[0] == ["FSO", "THz", "FSO", "THz", "THz", "THz", "FSO"]
    assert run(Hysteresis(HOP, 0, 3, 0), seen)[0] == ["FSO", "FSO", "FSO", "FSO", "THz", "THz", "FSO"]


def test_the_band_applies_between_two_thin_links():
    seen = readings([2.9, 3.1] * 3 + [0.5], [3.1, 2.9] * 3 + [3.1], DOWN)
    assert run(Hysteresis(HOP, 3, 2, 0), seen)[0] == ["FSO"] * 7


def test_a_slope_leaves_a_falling_link_before_a_steady_one():
    policy = Hysteresis(HOP, 2, 1, 0, lead_s=60)
    assert run(policy, readings(30, [10, 9, 5, 4, 3.5], DOWN, step_s=60))[0] == ["FSO", "FSO", "RF", "FSO", "FSO"]
    assert run(policy, readings(30, [10, -9, -0.5], DOWN, step_s=60))[0] == ["FSO", "RF", "RF"]


def test_only_hysteresis_with_no_setting_given_asks_to_be_tuned():
    assert Hysteresis(HOP).needs_training
    assert not Hysteresis(HOP, hold_s=120).needs_training
    assert not LevelAndSlope(HOP).fit(late_history(500, 1)).needs_training


@pytest.mark.parametrize("name", built_in_policies(HOP))
def test_readings_one_by_one_give_the_decisions_of_all_at_once(name):
    policy, seen = built_in_policies(HOP)[name], wandering(300, 1, lost=0.4)
    state = policy.start()
    singly = [policy.decide(seen[at : at + 1], state) for at in range(300)]
    together = policy.decide(seen, policy.start())
    np.testing.assert_allclose(np.concatenate(singly, axis=1), together)
    assert ((together.confidence >= 0) & (together.confidence <= 1)).all()


def test_a_switch_stops_traffic_for_its_delay_even_across_steps():
    counter = TrafficCounter(SwitchedHop(1000, switch_delay_s=15), step_s=10)
    rates = np.array([[1.0, 2, 0]] * 6)
    outage_s, bits, switches = counter.carry(np.array([0, 1, 1, 1, 2, 2]), rates, np.arange(1, 7))
    assert outage_s.tolist() == [0, 10, 5, 0, 10, 10]
    assert bits.tolist() == [10, 0, 10, 20, 0, 0]
    assert switches.sum() == 2


def late_history(steps, seed):
    """The optical link is truly down whenever it reads under 4 dB, which its data sheet does not say."""
    seen = wandering(steps, seed)
    margins = HOP.margins_db(np.nan_to_num(seen.stack(HOP.snr_ranges)))
    rates = HOP.rates_bps(margins + HOP.required_snr_db) * (margins > [0, 4, 0])
    return History(HOP, 10, seen, rates)


@pytest.mark.parametrize("policy", [Hysteresis(HOP, 0, 0, 0), Forecaster(HOP)], ids=type)
def test_fitting_lowers_the_cost_on_other_readings(policy):
    fitted, later = policy.fit(late_history(5000, 1)), late_history(5000, 2)
    policy = Forecaster(HOP, caution=0.125) if policy.is_learned else policy
    before, after = (later.outcome(each.decide(later.readings, each.start()).link) for each in (policy, fitted))
    assert after.cost_s < 0.6 * before.cost_s


def test_a_forecaster_with_no_failures_to_learn_from_says_so():
    seen = readings(30, np.full(500, 10), 5)
    history = History(HOP, 1, seen, HOP.rates_bps(seen.stack(HOP.snr_ranges)))
    assert Forecaster(HOP).fit(history).describe().startswith("not trained")


def test_the_bandit_learns_to_leave_before_a_fade_that_always_follows():
    cycle = [12] * 200 + [3.5] * 2 + [DOWN] * 5
    links = run(Bandit(HOP), readings(30, cycle * 30, DOWN, step_s=10))[0]
    at_the_warning = links[201 :: len(cycle)]
    assert (at_the_warning[0], at_the_warning[-1]) == ("FSO", "RF")


def test_descent_finds_the_least_and_keeps_the_start_on_a_tie():
    assert descend(lambda x, y: (x - 2) ** 2 + abs(y - x), [range(5), range(5)], [(0, 4)]) == (2, 2)
    assert descend(lambda x: 1, [range(5)], [(3,)]) == (3,)


def test_the_safe_link_is_the_sturdiest_unless_named():
    assert HOP.links[HOP.safe] == "RF"
    assert SwitchedHop(1000, load_equipment("itu"), "THz").safe == 2
    with pytest.raises(InputError, match="the links are RF, FSO, THz"):
        SwitchedHop(1000, safe_link="laser")
