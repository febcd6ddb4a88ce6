"""How a weather record's audit is shown."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from linksel._display import Table
from linksel.quantities import QUANTITY
from linksel.results import View
from linksel.weather import Audit

if TYPE_CHECKING:
    from matplotlib.axes import Axes


HEADINGS = {
    "format": "Format",
    "station": "Station",
    "station_name": "Name",
    "latitude_deg": "Latitude (°N)",
    "longitude_deg": "Longitude (°E)",
    "elevation_m": "Elevation (m)",
    "rows": "Rows",
    "start": "First report (UTC)",
    "end": "Last report (UTC)",
    "hours": "Time covered (h)",
    "gaps": "Gaps",
    "gap_hours": "Time in gaps (h)",
    "longest_gap_hours": "Longest gap (h)",
    "precipitation_mm": "Precipitation (mm)",
    "snow_mm": "Of which snow (mm)",
    "mean_temperature_c": "Mean temperature (°C)",
    "visibility_below_1km_pct": "Visibility below 1 km (% of time)",
    "visibility_ceiling_km": "Highest visibility reported (km)",
    "visibility_at_ceiling_pct": "Visibility at that ceiling (% of time)",
}


class AuditView(View[Audit]):
    def headline(self) -> str:
        result = self.result
        name = "Synthetic weather" if result.synthetic else result.station_name or result.station or "The record"
        dates = f" from {result.start:%Y-%m-%d} to {result.end:%Y-%m-%d}" if result.start else " of a typical year"
        rain = "no record of precipitation"
        if result.precipitation_mm is not None:
            rain = f"{result.precipitation_mm:,.1f} mm of precipitation"
        fog = "Visibility is not recorded."
        if result.visibility_below_1km_pct is not None:
            fog = f"Visibility is below 1 km for {result.visibility_below_1km_pct:.2f}% of the time."
        left_out = f" Another {sum(result.left_out_mm.values()):,.1f} mm is left out." if result.left_out_mm else ""
        return f"{name} covers {result.hours:,.0f} h{dates}, with {rain}.{left_out} {fog}"

    def table(self) -> Table:
        """A row for each figure that is known."""
        rows = [(heading, getattr(self.result, name)) for name, heading in HEADINGS.items()]
        rows += [
            (f"{QUANTITY[name].label} known (% of time)", share) for name, share in self.result.coverage_pct.items()
        ]
        shown = [(heading, _shown(value)) for heading, value in rows if value is not None]
        return Table("table", "", pd.DataFrame(shown, columns=["Item", "Value"]))

    def draw(self, axes: "Axes") -> None:
        """The share of the time for which each quantity is known."""
        axes.barh([QUANTITY[name].label for name in self.result.coverage_pct], list(self.result.coverage_pct.values()))
        axes.set(xlim=(0, 100), xlabel="Known (% of the time covered)")
        axes.invert_yaxis()

    def summary(self) -> dict[str, Any]:
        return dict(vars(self.result))


def _shown(value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d %H:%M}"
    return value if isinstance(value, str) else f"{value:,.3f}".rstrip("0").rstrip(".")
