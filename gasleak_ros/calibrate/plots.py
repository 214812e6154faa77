"""The plots of `gasleak evaluate`."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

LEVELS = ["no leak", *map(str, range(1, 7))]


def write_plots(metrics: dict[str, Any], folder: Path) -> None:
    figure = Figure((5, 5), layout="constrained")
    axes = figure.subplots()
    graded = [row for row in metrics["rows"] if row["rate_lpm"]]
    for row in graded:
        axes.plot([row["true_rate_lpm"]] * 2, row["rate_interval_lpm"], color="C0", alpha=0.3)
        axes.plot(row["true_rate_lpm"], row["rate_lpm"], "o", color="C0")
    axes.axline((0, 0), slope=1, color="grey", linewidth=1)
    axes.set(xlabel="Metered rate (L/min)", ylabel="Estimate and 90% interval (L/min)")
    axes.set_title(f"{len(graded)} of {len(metrics['rows'])} rows graded")
    figure.savefig(folder / "rates.png", dpi=120)

    figure = Figure((6, 5), layout="constrained")
    axes, confusion = figure.subplots(), np.array(metrics["confusion"])
    axes.imshow(confusion, cmap="Blues", vmax=1.5 * confusion.max())
    for row, column in np.argwhere(confusion):
        axes.text(column, row, str(confusion[row, column]), ha="center", va="center")
    axes.set_xticks(range(8), [*LEVELS, "ungraded"])
    axes.set_yticks(range(7), LEVELS)
    axes.set(xlabel="Reported level", ylabel="Metered level")
    figure.savefig(folder / "confusion.png", dpi=120)
