"""The search by price, beside separate plans and a plan of three links: python -m benchmarks.catalogues"""

from itertools import combinations
from timeit import repeat

import numpy as np

from linksel import plan
from linksel.links import Equipment

BANDS = [(6, 34, 200), (11, 36, 400), (18, 38, 600), (23, 40, 900), (38, 42, 1000), (80, 46, 5000), (140, 48, 10_000)]
"""A frequency, an antenna's gain and the top rate."""


def catalogue(links: int, seed: int, combine: str = "select") -> Equipment:
    """Made-up radios, with one laser in six."""
    rng, listed = np.random.default_rng(seed), {}
    for at in range(links):
        frequency_ghz, gain_dbi, top_mbps = BANDS[rng.integers(len(BANDS))]
        larger_db = float(rng.uniform(-5, 6))
        steps = [(top_mbps / 5, -76), (top_mbps / 2, -66), (top_mbps, -56)]
        link = {"kind": "radio", "frequency_ghz": frequency_ghz, "antenna_gain_dbi": gain_dbi + larger_db}
        if at % 6 == 5:
            link = {"kind": "optical", "wavelength_nm": 1550, "divergence_mrad": 1, "aperture_mm": 100}
            steps = [(10_000, -26 - larger_db)]
        link["rates"] = [{"rate_mbps": rate, "sensitivity_dbm": level} for rate, level in steps]
        price = round(rng.uniform(2000, 4000) + 250 * larger_db + top_mbps / 2)
        listed[f"L{at}"] = link | {"tx_power_dbm": 16, "price": price}
    return Equipment.model_validate({"links": listed, "combine": combine})


def unpriced(links: Equipment, names: tuple[str, ...]) -> Equipment:
    return links.only(names).changed({f"links.{name}.price": None for name in names})


def cheapest_by_separate_plans(links: Equipment, **options: object) -> float | None:
    sets = [names for size in (1, 2, 3) for names in combinations(links.names, size)]
    for price, names in sorted((sum(map(links.prices.get, names)), names) for names in sets):
        if plan(equipment=unpriced(links, names), **options).verdict == "meets":
            return price
    return None


def main() -> None:
    print("| Links | Hop | Levels | Cheapest | 64 links | 3 links | Ratio |\n|---|--:|---|--:|--:|--:|--:|")
    for combine in ("select", "sum"):
        links = catalogue(64, 0, combine)
        for north_deg, levels in [
            (0.02, [(1000, 99.99), (100, 99.999)]),
            (0.2, [(400, 99.9)]),
            (0.1, [(5000, 99.999)]),
        ]:
            options = {"site": [(52.3, 4.8), (52.3 + north_deg, 4.8)], "levels": levels}
            whole_s, three_s = (
                min(repeat(lambda: plan(equipment=each, **options), number=1, repeat=3))  # noqa: B023
                for each in (links, unpriced(links, links.names[:3]))
            )
            result = plan(equipment=links, **options)
            cells = [combine, f"{result.distance_m:,.0f} m", levels, result.cheapest and result.cheapest.price]
            print("", *cells, f"{whole_s:.2f} s", f"{three_s:.2f} s", f"{whole_s / three_s:.1f}", "", sep=" | ")


if __name__ == "__main__":
    main()
