"""The benchmark's tables."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from gasleak_ros.bench.commands import Cost, convert, time_command
from gasleak_ros.bench.library import STAGES, time_library
from gasleak_ros.bench.scenes import FPS, MAX_PLUMES, SCENES, record
from gasleak_ros.bench.storage import LEAKS, SIGHTINGS_EACH, time_match_ms
from gasleak_ros.report.markdown import table

REFERENCE_SIZE = (640, 512)
OTHER_SIZES = ((160, 120), (1280, 1024), (2048, 1600))
LEAK_SCENE = "halted, one leak"
SHORT_FRAMES = 30
LIVE_FRAMES = 900  # for about a hundred messages
REPEATS = 3


def benchmark(folder: Path, frames: int, seed: int, full: bool) -> Iterator[str]:
    cases = [(scene, REFERENCE_SIZE, frames) for scene in list(SCENES)[: None if full else 3]]
    if full:
        cases += [(LEAK_SCENE, size, frames) for size in OTHER_SIZES]
        cases.append((LEAK_SCENE, REFERENCE_SIZE, 10 * frames))
    (config := folder / "settings.yaml").write_text(f"max_plumes: {MAX_PLUMES}")

    def analyze(bag: Path) -> Cost:
        """The median of a few runs."""
        arguments = "analyze", bag, "--config", config, "--out", folder / "out"
        costs = [time_command(*arguments) for _ in range(REPEATS)]
        return sorted(costs, key=lambda cost: cost.cpu_s)[REPEATS // 2]

    # On next to nothing, the cost is that of imports, loading the networks, and the report.
    record("halted, no leak", (160, 120), 10, seed, folder / "tiny")
    start_up_s, totals, stages = analyze(folder / "tiny").cpu_s, [], []
    for scene, size, count in cases:
        record(scene, size, count, seed, bag := folder / "case")
        name = f"{scene}, {size[0]}x{size[1]}, {count} frames"
        ms, cost = time_library(bag), analyze(bag)
        shutil.rmtree(bag)
        command_ms = 1000 * (cost.cpu_s - start_up_s) / count
        ratios = (
            f"{value:.2f} ({value / ms['MOG2']:.2f}x)" for value in (ms["pipeline"], command_ms)
        )
        totals.append([name, ms["leaks"], f"{ms['MOG2']:.2f}", *ratios, f"{cost.peak_mb:.0f}"])
        stages.append(
            [name, *(f"{ms.get(key, 0):.2f}" for key in ("read the bag", *STAGES, "Farnebäck"))]
        )
    yield table(
        ["CPU ms per frame, simulated", "Leaks", "MOG2", "Library", "`analyze`", "Peak MB"], totals
    )
    yield table(["By stage", "read the bag", *STAGES, "Peer: Farnebäck"], stages)
    if full:
        yield table(["Command", "CPU s", "Wall s", "Peak MB"], _commands(folder, frames, seed))
        match_ms = time_match_ms(large := folder / "large.db")
        list_s = time_command("leaks", "list", "--register", large).wall_s
        yield (
            f"With {LEAKS:,} leaks and {LEAKS * SIGHTINGS_EACH:,} sightings: "
            f"a match takes {match_ms:.2f} ms, and `leaks list` {list_s:.2f} s"
        )
        yield _elsewhere("torch", "gasleak_ros.training.papers.cost")
        record(LEAK_SCENE, REFERENCE_SIZE, LIVE_FRAMES, seed, live := folder / "live")
        for transport in ("--large-images", "--no-large-images"):
            yield _elsewhere("rclpy", "gasleak_ros.nodes.latency", live, transport)


def _commands(folder: Path, frames: int, seed: int) -> Iterator[list[str]]:
    out, register, manifest = folder / "out", folder / "one.db", folder / "manifest.csv"
    record(LEAK_SCENE, (160, 120), SHORT_FRAMES, seed, short := folder / "short")
    record(LEAK_SCENE, REFERENCE_SIZE, frames, seed, bag := folder / "plain")
    record(LEAK_SCENE, REFERENCE_SIZE, frames, seed, folder / "zstd", zstd=True)
    for rate_lpm in (4, 12):
        options = "--rate", rate_lpm, "--seed", seed, "--seconds", 10
        time_command("simulate", "--out", folder / f"rate{rate_lpm}", *options)
    manifest.write_text("recording,rate_lpm\nrate4,4\nrate12,12")

    def row(name: str, *arguments: object) -> list[str]:
        cost = time_command(*arguments)
        return [name, f"{cost.cpu_s:.2f}", f"{cost.wall_s:.2f}", f"{cost.peak_mb:.0f}"]

    yield row("--help", "--help")
    yield row("analyze, start-up alone", "analyze", folder / "tiny", "--out", out)
    yield row(
        f"analyze, MCAP, {frames} frames", "analyze", bag, "--out", out, "--register", register
    )
    for kind, source in {
        "zstd MCAP": folder / "zstd",
        "16-bit FFV1": convert(bag, ".mkv"),
        "H.264": convert(bag, ".mp4"),
        "PNG folder": convert(bag, ""),
    }.items():
        yield row(f"analyze, {kind}, {frames} frames", "analyze", source, "--out", out)
    page, made = out / "all.html", folder / "made"
    yield row("leaks export, HTML", "leaks", "export", "--register", register, "--out", page)
    yield row(f"simulate, {frames} frames", "simulate", "--out", made, "--seconds", frames / FPS)
    yield row(f"enhance, 160x120, {SHORT_FRAMES} frames", "enhance", short, "--out", out / "sharp")
    yield row("train, 2 releases of 300 frames", "train", manifest, "--out", folder / "model")


def _elsewhere(needs: str, module: str, *arguments: object) -> str:
    """Parts that import torch or ROS run as programs of their own."""
    if find_spec(needs) is None:
        return f"Not run, as {needs} is not installed: {module}"
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
