"""Each hop's metrics, read from its state when they are scraped."""

from collections.abc import Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from linksel.service.deciding import DecisionService


class HopMetrics(Collector):
    """The limit on hops bounds the number of series, and a hop that is forgotten takes its own with it."""

    def __init__(self, decider: DecisionService) -> None:
        self._decider = decider

    def collect(self) -> Iterator[Metric]:
        chosen = GaugeMetricFamily("linksel_hop_link", "1 for the link that is chosen", labels=["hop", "link"])
        states = GaugeMetricFamily("linksel_hop_link_state", "1 for a link's state", labels=["hop", "link", "state"])
        switches = CounterMetricFamily("linksel_hop_switches", "Switches of one hop", labels=["hop"])
        age = GaugeMetricFamily("linksel_hop_reading_age_seconds", "Time since the last reading", labels=["hop"])
        override = GaugeMetricFamily("linksel_hop_override", "1 while an operator holds the hop", labels=["hop"])
        for name, hop in self._decider.hops.items():
            status = self._decider.status(name)
            chosen.add_metric([name, "" if status["label"] is None else str(status["label"])], 1)
            for link, state in status["links"].items():
                states.add_metric([name, link, state], 1)
            switches.add_metric([name], hop.switches)
            age.add_metric([name], hop.clock.age_s)
            override.add_metric([name], status["override"] is not None)
        yield from (chosen, states, switches, age, override)
