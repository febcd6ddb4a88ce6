"""linksel simulate links"""

from pathlib import Path

from linksel.cli.output import JsonFlag, print_json, print_table


def simulate_links(
    *,
    out: Path,
    rows: int = 5000,
    seed: int = 42,
    equipment: str = "itu",
    rule: str = "least-energy",
    json: JsonFlag = False,
) -> None:
    """Write link budgets in four weather scenarios, from 10 to 4000 m, labelled with the best link.

    Parameters
    ----------
    out
        The table to write, CSV or Parquet.
    rows
        Rows in all, shared evenly among the scenarios.
    seed
        The same seed gives the same table.
    equipment
        A preset or a TOML file.
    rule
        least-energy, highest-snr or highest-capacity.
    """
    from linksel._core import refuse_overwriting
    from linksel.links import draw_links
    from linksel.tables import write_table

    refuse_overwriting([out], [equipment])
    draw = draw_links(rows, equipment=equipment, seed=seed, rule=rule)
    write_table(draw.table, out)
    labels = draw.table["link"].value_counts().to_dict()
    if json:
        counts = {"labels": labels, "outage_rows": draw.outage_rows, "fallback_rows": draw.fallback_rows}
        print_json({"rows": rows, "out": out} | counts)
        return
    print_table(["Label", "Rows"], labels.items())
    if draw.fallback_rows:
        print(f"{draw.fallback_rows} rows have no feasible link, and are labelled {draw.equipment.fallback}.")
    print(f"Wrote {rows:,} rows to {out}")
