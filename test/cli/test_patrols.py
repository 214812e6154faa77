"""Three patrols of one tunnel, and the report that a crew gets."""

import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from gasleak_ros.locate.pose import Pose
from gasleak_ros.recordings.bag_writer import write_bag
from gasleak_ros.simulate.robot import START_NS, Robot
from gasleak_ros.simulate.scenario import Scenario
from gasleak_ros.store.register import DAY_NS, Register
from support import EASY, SEED, analyze, assert_refused, gasleak

MARKUP = '=1+1<script>document.title="hacked"</script>'
SPEED_M_S, LENGTH_M = 0.7, 7.0


def record(path, day, rates_lpm, backwards=False):
    conditions = replace(EASY, leaks=2, speed_m_s=SPEED_M_S, exact_lpm=rates_lpm, take=day)
    robot = Robot(scenario := Scenario(SEED, conditions, LENGTH_M / SPEED_M_S))
    error_m = np.append(np.random.default_rng(day).normal(0, 0.06, 2), 0)
    robot.tunnel_in_map = Pose(translation_m=error_m)

    def drive(time_s):
        """It halts for two seconds at the first hole, as the guard would have it."""
        if backwards:
            x_m = LENGTH_M + 2 - SPEED_M_S * time_s
            return (
                Pose(scenario.looking_back().rotation, np.array([x_m, 0, 0])) if x_m > 1 else None
            )
        x_m = SPEED_M_S * (time_s - np.clip(time_s - 2.5, 0, 2.5))
        return Pose(translation_m=np.array([x_m, 0, 0])) if x_m < LENGTH_M else None

    write_bag(path, robot.observations(START_NS + day * DAY_NS, drive))
    return path


@pytest.fixture(scope="module")
def patrols(tmp_path_factory):
    folder = tmp_path_factory.mktemp("patrols")
    (folder / "sections.csv").write_text("name,x0,y0,x1,y1\n<b>North</b>,0,0,20,0\n")
    options = "--register", folder / "leaks.db", "--sections", folder / "sections.csv"
    bags = [
        record(folder / "first", 0, (2.5, 0)),
        record(folder / "second", 1, (20, 8)),
        record(folder / "<i>third", 2, (0, 8), backwards=True),
    ]
    results = [analyze(bag, folder / f"out{n}", *options) for n, bag in enumerate(bags)]
    second = results[2]["leaks"][0]["id"]
    assert gasleak("leaks", "acknowledge", second, "--note", MARKUP, *options[:2]).returncode == 0
    return folder, results, options


def test_ids_are_stable_and_changes_right(patrols):
    _, results, _ = patrols
    (first,), (again, second), (last,) = ([leak["id"] for leak in r["leaks"]] for r in results)
    assert (again, last) == (first, second)
    assert [result["changes"] for result in results[1:]] == [
        {"new": [second], "back": [], "grown": [first], "gone": []},
        {"new": [], "back": [], "grown": [], "gone": [first]},
    ]


def test_analysing_a_recording_twice_adds_nothing(patrols):
    folder, results, options = patrols

    def values(one):
        if isinstance(one, str) and one[:1] in ("{", "["):
            one = json.loads(one)
        if isinstance(one, dict | list):
            parts = one.values() if isinstance(one, dict) else one
            return [value for part in parts for value in values(part)]
        return [one]

    def contents():
        register = Register(folder / "leaks.db")
        tables = "patrols", "leaks", "visits", "sightings", "events", "waypoints"
        rows = (register.rows(f"SELECT * FROM {table} ORDER BY 1, 2, 3") for table in tables)
        return values([list(row) for table in rows for row in table])

    before = contents()
    again = analyze(folder / "second", folder / "again", *options)
    assert again["changes"] == results[1]["changes"]
    # Floats differ in their last digits between runs, which can tip a value stored to 0.01.
    exact_or_near = [pytest.approx(v, abs=0.011) if isinstance(v, float) else v for v in before]
    assert contents() == exact_or_near


def test_list_show_and_export(patrols):
    folder, _, options = patrols
    assert "not seen again" in gasleak("leaks", "list", *options[:2]).stdout
    leak = json.loads(gasleak("leaks", "export", *options[:2]).stdout)["leaks"][0]
    assert json.loads(gasleak("leaks", "show", leak["id"], *options[:2]).stdout) == leak
    assert leak["events"][-1]["note"] == MARKUP
    table = gasleak("leaks", "export", "--format", "csv", *options[:2]).stdout
    assert next(csv.DictReader(table.splitlines()))["note"] == "'" + MARKUP
    assert_refused(gasleak("leaks", "repaired", "L-0999", *options[:2]), "no leak 'L-0999'")
    assert_refused(gasleak("leaks", "list", "--register", folder / "typo.db"), "no leak register")


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_report_in_a_browser(patrols):
    folder, _, options = patrols
    assert gasleak("leaks", "export", "--out", folder / "all.html", *options[:2]).returncode == 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url.split(":")[0]))
        page.set_viewport_size({"width": 375, "height": 700})
        page.goto((folder / "all.html").as_uri())
        assert page.title() == page.inner_text("h1") == "1 leak open"
        for text in (MARKUP, "<i>third", "<b>North</b>"):
            assert text in page.inner_text("body")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        widths = page.eval_on_selector_all("img", "all => all.map(one => one.naturalWidth)")
        assert len(widths) >= 2
        assert all(widths)
        assert page.locator("#plan circle").count() == 2
        page.eval_on_selector("video", "video => video.play()")
        page.wait_for_function("document.querySelector('video').currentTime > 0.3")
        assert requests.count("file") == 1
        assert set(requests) <= {"file", "data"}
