"""From a manifest to a model folder with its card."""

import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from gasleak_ros.calibrate.fit import Fitted, fit_site
from gasleak_ros.calibrate.gather import Take, gather
from gasleak_ros.calibrate.manifest import Release
from gasleak_ros.calibrate.score import grading_metrics, judge_release
from gasleak_ros.errors import InputError
from gasleak_ros.grade.site import FILE_NAME
from gasleak_ros.networks import GRADING, SHIPPED


def train_site(
    releases: list[Release], out: Path, topic: str | None, on_release: Callable[[], object]
) -> str:
    """Writes the folder, and returns its card."""
    takes: list[Take] = []
    recordings, notes = [], []
    for release in releases:
        with release.blamed():
            if release.rate_lpm == 0:
                if judge_release(release, topic)["detected"]:
                    notes.append(f"{release.where}: a leak was reported, though the rate is 0")
            elif take := gather(release.observations(topic), release.settings, release.rate_lpm):
                if takes and (difference := takes[0].kind.differs_from(take.kind)):
                    raise InputError(f"earlier rows are {difference}")
                takes.append(take)
                recordings.append(release.recording.resolve())
            else:
                notes.append(f"{release.where}: no plume was found, so it was left out")
        on_release()
    fitted = fit_site(takes, list(recordings))
    card = _card(fitted, len(takes), notes)

    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out.parent) as scratch:
        folder = Path(scratch, "model")
        folder.mkdir()
        for name in GRADING:
            shutil.copyfile(SHIPPED / f"{name}.onnx", folder / f"{name}.onnx")
        (folder / FILE_NAME).write_text(fitted.model.model_dump_json(indent=1))
        (folder / "card.txt").write_text(card, "utf-8")
        folder.replace(out)
    return card


def _card(fitted: Fitted, releases: int, notes: list[str]) -> str:
    model, scores = fitted.model, grading_metrics(fitted.held_out)
    lines = [
        f"A gasleak_ros site model, fitted to {releases} metered releases.",
        f"Input: {model.input}. Other input is left ungraded.",
        "Rates: {:.3g} to {:.3g} L/min. Intervals widen beyond them.".format(*model.rates_lpm),
        f"Held out: {fitted.split}.",
        f"On {len(fitted.held_out)} held-out stretches: median rate error "
        f"{scores['median_rate_error']:.0%}, exact level {scores['exact_level']:.0%}, "
        f"within one level {scores['within_one_level']:.0%}.",
        *["Those figures hold in the training view; others get wider intervals."]
        * bool(model.on_the_rig),
        *notes,
    ]
    return "\n".join(lines) + "\n"
