from itertools import product

import numpy as np
import pytest

from linksel.policies import SwitchedHop
from linksel.switching.hindsight import Hindsight


def outage_s(links, rates, delay_s):
    """Half a second at a time, with steps of a second."""
    lost, ready_s = 0, 0
    for step, link in enumerate(links):
        if step and link != links[step - 1]:
            ready_s = step + delay_s
        lost += sum(0.5 for time_s in (step, step + 0.5) if time_s < ready_s or not rates[step, link])
    return lost


@pytest.mark.parametrize("delay_s", [0, 0.5, 1, 1.5, 2, 9])
def test_no_schedule_has_less_outage(delay_s):
    rng = np.random.default_rng(0)
    for _ in range(12):
        rates = np.repeat(rng.random((4, 3)) < 0.4, 2, axis=0)[:7] * (rng.random((7, 3)) < 0.9) * [1e9, 2e9, 3e9]
        hindsight = Hindsight(SwitchedHop(1000, switch_delay_s=delay_s), 1, 7)
        hindsight.add(rates[:3])
        hindsight.add(rates[3:])
        least = min(outage_s(links, rates, delay_s) for links in product(range(3), repeat=7))
        assert outage_s(hindsight.schedule(), rates, delay_s) == least


def test_of_equal_outages_it_takes_the_most_traffic():
    hindsight = Hindsight(SwitchedHop(1000, switch_delay_s=0), 60, 4)
    hindsight.add(np.array([[1e8, 1e10, 0], [1e8, 0, 0], [1e8, 1e10, 2e10], [1e8, 1e10, 2e10]]))
    assert hindsight.schedule().tolist() == [1, 0, 2, 2]
