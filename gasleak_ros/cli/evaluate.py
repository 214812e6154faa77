"""gasleak evaluate"""

import json
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from gasleak_ros.cli import options
from gasleak_ros.cli.progress import progress_bar


def evaluate(
    manifest: options.Manifest,
    out: Annotated[Path, Option(help="The folder for metrics.json and the plots.")],
    model: options.Model = None,
    camera: options.Camera = None,
    hfov: options.Hfov = None,
    topic: options.Topic = None,
    config: options.Config = None,
) -> None:
    """Score detection and grading on metered releases."""
    from gasleak_ros.calibrate.manifest import read_manifest
    from gasleak_ros.calibrate.plots import write_plots
    from gasleak_ros.calibrate.score import judge_release, metrics
    from gasleak_ros.report.files import check_writable, write_whole

    check_writable(out)
    settings = options.settings_from(config, camera=camera, hfov_deg=hfov, model=model)
    releases, rows = read_manifest(manifest, settings), []
    with progress_bar("Evaluating", len(releases)) as advance:
        for release in releases:
            rows.append(judge_release(release, topic))
            advance()
    scores = metrics(rows)
    out.mkdir(parents=True, exist_ok=True)
    write_whole(out / "metrics.json", json.dumps(scores, indent=2) + "\n")
    write_plots(scores, out)
    for name, value in scores.items():
        if isinstance(value, float | int):
            echo(f"{name.replace('_', ' ')}: {value:{'.1%' if isinstance(value, float) else ''}}")
    for reason in sorted({row["ungraded_because"] for row in rows} - {None}):
        echo(f"ungraded: {reason}")
    echo(f"Wrote {out / 'metrics.json'}")
