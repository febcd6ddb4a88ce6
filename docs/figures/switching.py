"""Draws switching.svg, for the page on switching."""

from pathlib import Path

from linksel import replay, simulate_weather
from linksel._display.figures import style

with style():
    axes = replay(simulate_weather(), 1000, step_s=30).plot()
    axes.figure.savefig(Path(__file__).with_suffix(".svg"), metadata={"Date": None})
