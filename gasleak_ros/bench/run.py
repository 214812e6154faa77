"""The benchmark's tables."""

import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from gasleak_ros.bench.commands import convert, time_command
from gasleak_ros.bench.library import STAGES, time_library
from gasleak_ros.bench.scenes import FPS, SCENES, record
from gasleak_ros.bench.storage import LEAKS, SIGHTINGS_EACH, time_match_ms
from gasleak_ros.report.markdown import table

REFERENCE_SIZE = (640, 512)
OTHER_SIZES = ((160, 120), (1280, 1024))
LEAK_SCENE = "halted, one leak"
SHORT_FRAMES = 30


def benchmark(folder: Path, frames: int, seed: int, full: bool) -> Iterator[str]:
    cases = [(scene, REFERENCE_SIZE, frames) for scene in list(SCENES)[: None if full else 3]]
    if full:
        cases += [(LEAK_SCENE, size, frames) for size in OTHER_SIZES]
        cases.append((LEAK_SCENE, REFERENCE_SIZE, 10 * frames))
    totals, stages = [], []
    for index, (scene, size, count) in enumerate(cases):
        bag, name = folder / f"case{index}", f"{scene}, {size[0]}x{size[1]}, {count} frames"
        record(scene, size, count, seed, bag)
        ms = time_library(bag)
        cost = time_command("analyze", bag, "--out", folder / "out")
        command_ms = 1000 * (cost.cpu_s - _start_up_s(folder, seed)) / count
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
        yield table(
            ["Command", "CPU s", "Wall s", "Peak MB"],
            _commands(folder, folder / "case1", frames, seed),
        )
        match_ms = time_match_ms(large := folder / "large.db")
        list_s = time_command("leaks", "list", "--register", large).wall_s
        yield (
            f"With {LEAKS:,} leaks and {LEAKS * SIGHTINGS_EACH:,} sightings: "
            f"a match takes {match_ms:.2f} ms, and `leaks list` {list_s:.2f} s"
        )
        yield _elsewhere("torch", "gasleak_ros.training.papers.cost")
        yield _elsewhere("rclpy", "gasleak_ros.nodes.latency", folder / "case1")


def _start_up_s(folder: Path, seed: int) -> float:
    """What `analyze` costs on next to nothing: imports, loading the networks, and the report."""
    if not (tiny := folder / "tiny").exists():
        record("halted, no leak", (160, 120), 10, seed, tiny)
    return time_command("analyze", tiny, "--out", folder / "out").cpu_s


def _commands(folder: Path, bag: Path, frames: int, seed: int) -> Iterator[list[str]]:
    out, manifest, short = folder / "out", folder / "manifest.csv", folder / "short"
    record(LEAK_SCENE, (160, 120), SHORT_FRAMES, seed, short)
    record(LEAK_SCENE, REFERENCE_SIZE, frames, seed, folder / "zstd", zstd=True)
    rows = ["recording,rate_lpm"]
    for rate_lpm in (4, 12):
        time_command(
            "simulate",
            "--out",
            folder / f"rate{rate_lpm}",
            "--rate",
            rate_lpm,
            "--seed",
            seed,
            "--seconds",
            10,
        )
        rows.append(f"rate{rate_lpm},{rate_lpm}")
    manifest.write_text("\n".join(rows))
    commands: dict[str, tuple[object, ...]] = {
        "--help": ("--help",),
        "analyze, start-up alone": ("analyze", folder / "tiny", "--out", out),
        f"analyze, MCAP, {frames} frames": (
            "analyze",
            bag,
            "--out",
            out,
            "--register",
            folder / "one.db",
        ),
        f"analyze, zstd MCAP, {frames} frames": ("analyze", folder / "zstd", "--out", out),
        f"analyze, 16-bit FFV1, {frames} frames": ("analyze", convert(bag, ".mkv"), "--out", out),
        f"analyze, H.264, {frames} frames": ("analyze", convert(bag, ".mp4"), "--out", out),
        f"analyze, PNG folder, {frames} frames": ("analyze", convert(bag, ""), "--out", out),
        "leaks export, HTML": (
            "leaks",
            "export",
            "--register",
            folder / "one.db",
            "--out",
            out / "all.html",
        ),
        f"simulate, {frames} frames": (
            "simulate",
            "--out",
            folder / "made",
            "--seconds",
            frames / FPS,
        ),
        f"enhance, 160x120, {SHORT_FRAMES} frames": ("enhance", short, "--out", folder / "sharp"),
        "train, 2 releases of 300 frames": ("train", manifest, "--out", folder / "model"),
    }
    for name, arguments in commands.items():
        cost = time_command(*arguments)
        yield [name, f"{cost.cpu_s:.2f}", f"{cost.wall_s:.2f}", f"{cost.peak_mb:.0f}"]


def _elsewhere(needs: str, module: str, *arguments: object) -> str:
    """Parts that import torch or ROS run as programs of their own."""
    if find_spec(needs) is None:
        return f"Not run, as {needs} is not installed: {module}"
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
