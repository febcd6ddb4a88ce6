"""The figure of docs/fading.md: python docs/figures/outage.py"""

from pathlib import Path

from linksel._display.figures import style
from linksel.curves import curves
from linksel.fading import AlphaMu, PointingError

laws = {"THz": AlphaMu(2, 4) * PointingError(2)}
result = curves(800, ["clear", "rain", "fog"], links=["FSO", "THz"], laws=laws, threshold_db=5, cn2=2e-13)
with style():
    result.plot().figure.savefig(Path(__file__).with_suffix(".svg"), metadata={"Date": None})
