"""How a saved model, its predictions and its export are shown."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from linksel._display import Heading, Table
from linksel.deploy import Export, Model, Predictions
from linksel.quantities import QUANTITY
from linksel.results import View

if TYPE_CHECKING:
    from matplotlib.axes import Axes


SCORES = {
    "accuracy": ("Accuracy", 100),
    "balanced_accuracy": ("Balanced accuracy", 100),
    "macro_f1": ("Macro F1", 100),
    "rule_balanced_accuracy": ("Balanced accuracy of the 6 dB rule", 100),
    "outage_pct": ("Outage", 1),
    "outage_caused_pct": ("Avoidable outage", 1),
    "capacity_lost_pct": ("Capacity lost", 1),
    "energy_lost_pct": ("Energy lost", 1),
}
"""Each score's heading, and the factor that makes it a percentage."""
MAX_LISTED = 8
MAX_DRAWN = 15


class ModelView(View[Model]):
    def headline(self) -> str:
        model = self.result
        about = model.about
        labels = ", ".join(map(str, model.labels[:MAX_LISTED])) + ", ..." * (len(model.labels) > MAX_LISTED)
        name = (
            f"{about['model']} on the {about['features']} features"
            if {"model", "features"} <= about.keys()
            else "model"
        )
        inputs = f"{len(model.inputs):,} input{'s' * (len(model.inputs) > 1)}"
        sentences = [f"This {name} chooses among {labels} from {inputs}."]
        if model.safe_label is not None:
            sentences.append(f"Its safe label is {model.safe_label}.")
        if "held_out" in about:
            sentences.append(f"It was scored on {about['held_out']}.")
        return " ".join(sentences)

    def answer(self) -> list[str]:
        return [self.headline(), *self.result.about.get("notes", ())]

    def table(self) -> Table:
        model = self.result
        scores = [
            (heading, factor * model.about[key])
            for key, (heading, factor) in SCORES.items()
            if isinstance(model.about.get(key), float)
        ]
        if scores:
            value = Heading("Value (%)", "percent")
            return Table.of("table", "", [{"Held-out score": name, value: pct} for name, pct in scores])
        ranges = [(_heading(name), *ends) for name, ends in model.ranges.items()]
        return Table("table", "", pd.DataFrame(ranges, columns=["Input", "Lowest accepted", "Highest accepted"]))

    def draw(self, axes: "Axes") -> None:
        model = self.result
        guard, shown = model.chain.guard, slice(MAX_DRAWN)
        low, span = guard.low[shown, None], (guard.high - guard.low)[shown, None]
        places_pct = 100 * (guard.quantiles[shown] - low) / np.where(span > 0, span, 1)
        least, lower, median, upper, most = np.quantile(places_pct, np.linspace(0, 1, 5), axis=1)
        rows = np.arange(len(median))
        axes.hlines(rows, least, most, color="C0", label="All training values")
        axes.hlines(rows, lower, upper, color="C0", linewidth=6, label="Middle half")
        axes.plot(median, rows, "|", color="black", markersize=10, label="Median")
        names = [f"{_heading(name)}: {ends[0]:.4g} to {ends[1]:.4g}" for name, ends in model.ranges.items()]
        axes.set_yticks(rows, names[shown], parse_math=False)
        axes.set(xlim=(-2, 102), ylim=(len(rows) - 0.5, -0.5), xlabel="Place within the accepted range (%)")
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)

    def summary(self) -> dict[str, Any]:
        model = self.result
        return {**model.about, "inputs": model.inputs, "labels": model.labels, "safe_label": model.safe_label}


class PredictionsView(View[Predictions]):
    def headline(self) -> str:
        decided = self.result.reasons.get("model", 0)
        text = f"The model decided {decided:,} of {self.result.rows:,} rows with every input in range."
        if not (score := self.result.score):
            return text
        return (
            f"{text} On the {score['rows']:,} rows with a label, its accuracy is {score['accuracy']:.1%} and its "
            f"balanced accuracy {score['balanced_accuracy']:.1%}. Rows that it was trained on would flatter both."
        )

    def table(self) -> Table:
        counts = [(str(label), rows) for label, rows in self.result.labels.items()]
        return Table("table", "", pd.DataFrame(counts, columns=["Predicted", "Rows"]))

    def draw(self, axes: "Axes") -> None:
        result = self.result
        axes.bar(range(len(result.labels)), list(result.labels.values()))
        axes.set_xticks(range(len(result.labels)), list(map(str, result.labels)), parse_math=False)
        axes.set(xlabel="Predicted", ylabel="Rows")

    def summary(self) -> dict[str, Any]:
        return dict(vars(self.result))


class ExportView(View[Export]):
    def headline(self) -> str:
        return f"Wrote {', '.join(map(str, self.result.files))}. {self.result.check}"

    def table(self) -> Table:
        result = self.result
        sizes = {
            "Flash": result.flash_bytes,
            "Flash for the label alone": result.label_flash_bytes,
            "RAM": result.ram_bytes,
        }
        return Table("table", "", pd.DataFrame(sizes.items(), columns=["Memory", "Size (bytes)"]))

    def draw(self, axes: "Axes") -> None:
        frame = self.table().frame[::-1]
        axes.barh(frame["Memory"], frame["Size (bytes)"])
        axes.set_xlabel("Size (bytes)")

    def notes(self) -> list[str]:
        return [self.result.method]

    def summary(self) -> dict[str, Any]:
        return dict(vars(self.result))


def _heading(name: str) -> str:
    return QUANTITY[name].heading if name in QUANTITY else name
