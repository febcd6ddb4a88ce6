"""Draws availability.svg, for the planner's tutorial."""

from pathlib import Path

from linksel import plan, simulate_weather
from linksel._display.figures import style

with style():
    axes = plan(simulate_weather(), 2000, equipment="e-band-fso", rate_mbps=1000).plot()
    axes.figure.savefig(Path(__file__).with_suffix(".svg"), metadata={"Date": None})
