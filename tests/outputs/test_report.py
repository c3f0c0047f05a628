import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from posed_hands import flat_hand, write

from handcloud_app.cli.main import main

FIXTURES = Path(__file__).parents[1] / "fixtures"


def held(frames=10, **options):
    return [[flat_hand(**options)]] * frames


def report(tmp_path, frames):
    return write(tmp_path / "report.html", frames).read_text("utf-8")


def cells(page, row_id):
    row = re.sub("<svg.*?</svg>", "", re.search(f'id="{row_id}">(.*?)</tr>', page)[1])
    return [re.sub("<.*?>", " ", cell).split() for cell in re.findall("<td>(.*?)</td>", row)]


def test_it_gives_the_extremes_and_the_total_active_motion(tmp_path):
    page = report(
        tmp_path,
        held(index_mcp_flexion=-20, index_pip_flexion=15)
        + held(index_mcp_flexion=85, index_pip_flexion=100, index_dip_flexion=70),
    )
    assert [cell[0] for cell in cells(page, "right_index_mcp_flexion")] == ["-20°", "85°"]
    assert [cell[0] for cell in cells(page, "right_index_pip_flexion")] == ["15°", "100°"]
    assert cells(page, "right_index_total")[1][0] == f"{85 + 100 + 70 - 15}°"
    assert "not a medical device" in page
    assert "To measure" not in page and "Left hand" not in page
    assert page.count("<svg viewBox") == 6 and page.count('class="extreme"') == 2 * 22
    assert re.findall(r">([\d.]+) s</text>", page)[:3] == ["0", "0.1", "0.2"]
    assert page.index("Most MCP flexion") < page.index("joint by joint")


FRAMES = np.arange(36)


@pytest.mark.parametrize(
    "times",
    [
        np.where(FRAMES, 1.79e9 + FRAMES / 25, 0),
        np.where(FRAMES, 1e7 + FRAMES / 25, 0),
        FRAMES // 25,
        -FRAMES / 25,
        FRAMES * 0,
        FRAMES * 1e-6,
    ],
    ids=["blank first", "long gap", "whole seconds", "backward", "equal", "nearly equal"],
)
def test_the_range_does_not_depend_on_the_stamps(tmp_path, times):
    frames = held(14) + held(8, index_mcp_flexion=90, index_pip_flexion=100) + held(14)
    page = write(tmp_path / "report.html", frames, times.tolist()).read_text("utf-8")
    assert cells(page, "right_index_total")[1][0] == "190°"


def test_an_extreme_reached_while_hidden_is_marked_with_advice(tmp_path):
    page = report(
        tmp_path,
        held() + held(little_pip_flexion=60) + held(little_pip_flexion=95, hidden=[19, 20]),
    )
    least, most = cells(page, "right_little_pip_flexion")
    assert "inferred" not in least
    assert re.fullmatch(r"95° ±\d+° inferred measured: 60°", " ".join(most))
    assert "inferred" in cells(page, "right_little_total")[1]
    assert "inferred" not in cells(page, "right_ring_total")[1]
    assert re.search("To measure PIP flexion.*little finger's side towards the camera", page)


@pytest.mark.parametrize(
    "glitch", [held(2, ring_pip_flexion=110), held(8, ring_pip_flexion=110, id_=9)]
)
def test_a_glitch_or_a_fleeting_hand_sets_no_record(tmp_path, glitch):
    page = report(tmp_path, held(20) + glitch + held(20))
    assert cells(page, "right_ring_pip_flexion")[1][0] == "0°"


def changed(frames, **changes):
    return [[replace(hand, **changes) for hand in hands] for hands in frames]


def test_a_dip_angle_without_an_outline_is_inferred_and_so_is_its_total(tmp_path):
    frames = held() + held(index_pip_flexion=90, index_dip_flexion=54)
    page = report(tmp_path, changed(frames, outlined=(False,) * 4))
    assert "inferred" in cells(page, "right_index_dip_flexion")[1]
    assert "inferred" in cells(page, "right_index_total")[1]
    assert "inferred" not in cells(page, "right_index_pip_flexion")[1]


def test_what_cannot_be_known_has_advice_and_no_number(tmp_path):
    frames = changed(held(20, hidden=range(17, 21)), sigma=np.full(21, 0.02), wrist_bend=None)
    page = report(tmp_path, frames)
    for row in ("right_little_pip_flexion", "right_little_total", "right_wrist_flexion"):
        assert cells(page, row)[1] == ["not", "known"]
    assert "little finger's side towards the camera" in page and "15 cm of the forearm" in page


def test_an_idle_or_passing_hand_is_left_out(tmp_path):
    exercise = held(60) + held(60, index_pip_flexion=90)
    idle = [[*hands, flat_hand("left")] for hands in exercise]
    page = report(tmp_path, idle)
    assert "Left hand" not in page and "The left hand was idle" in page
    passing = held(10, side="left") + held(10, side="left", index_pip_flexion=90)
    page = write(tmp_path / "passing.html", exercise + passing).read_text("utf-8")
    assert "Left hand" not in page and "seen only briefly" in page


@pytest.fixture
def visits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, mcp, pip in (("may", 40, 80), ("june", 80, 84)):
        bent = held(30, index_mcp_flexion=mcp, index_pip_flexion=pip)
        write(Path(f"{name}.jsonl"), held(30) + bent)


def figures(*arguments):
    assert main(["report", *arguments, "-o", "out.json", "-o", "out.html", "--overwrite"]) == 0
    return json.loads(Path("out.json").read_text("utf-8")), Path("out.html").read_text("utf-8")


def test_it_names_its_source_date_and_title_and_keeps_to_a_time_range(visits):
    options = "--title", "<i>Ann</i> $body", "--date", "2026-06-01", "--time", "1.1,"
    found, page = figures("june.jsonl", *options)
    assert "<h1>&lt;i&gt;Ann&lt;/i&gt; $body</h1>" in page
    assert "june.jsonl" in page and "2026-06-01" in page and "from 1.1 s" in page
    assert found["hands"]["right"]["angles_deg"]["index_mcp_flexion"]["minimum"]["value"] == 80
    assert main(["track", "may.jsonl", "-o", "may.html"]) == 0
    assert "Source: <b>may.jsonl" in Path("may.html").read_text("utf-8")


@pytest.mark.parametrize("earlier", ["may.jsonl", str(FIXTURES / "report-v1.json")])
def test_only_changes_beyond_the_doubt_are_marked(visits, earlier):
    found, page = figures("june.jsonl", "--compare", earlier)
    changes = found["comparison"]["changes"]
    marked = {tuple(each["of"][1:]): each["change"] for each in changes if each["exceeds_doubt"]}
    assert marked == {("index",): 44, ("index_mcp_flexion", "maximum"): 40}
    assert page.count('class="changed"') == 2 and len(changes) > 40


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--time", "9,12"], "it lasts 2.0 s"),
        (["--compare", "other.json"], "not the JSON of handcloud report"),
        (["--compare", "broken.json"], "cannot use broken.json"),
        (["--compare", "may.html"], "a report's .json"),
        (["-o", "out.csv"], ".html or .json"),
        (["-o", "other.json"], "--overwrite"),
        (["-o", "other.json", "--overwrite", "--compare", "other.json"], "is the source"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(visits, capsys, options, message):
    Path("other.json").write_text("{}")
    whole = (FIXTURES / "report-v1.json").read_text("utf-8")
    Path("broken.json").write_text(whole.replace('"value": 40.0', '"value": "40"'))
    assert main(["report", "june.jsonl", "-o", "out.html", *options]) == 1
    assert message in capsys.readouterr().err
    assert not Path("out.html").exists() and Path("other.json").read_text() == "{}"


def test_tapping_and_tremor_reach_the_page_and_the_json(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frames = []
    for time in np.arange(120) / 30:
        tapping, shaking = flat_hand(), flat_hand("left")
        tapping.joints[4] = tapping.joints[8] + (0.045 + 0.03 * np.cos(6 * np.pi * time), 0, 0)
        shaking.joints[:] += 0.002 * np.sin(10 * np.pi * time) * np.array([0.6, 0.8, 0])
        frames.append([shaking, tapping])
    found, page = figures(str(write(Path("trial.jsonl"), frames)))
    right, left = found["hands"]["right"], found["hands"]["left"]
    assert right["tapping"]["rate_hz"]["value"] == 3 and right["tremor"] is left["tapping"] is None
    assert right["tapping"]["speed_mm_per_s"]["value"] == pytest.approx(360, rel=0.02)
    assert left["tremor"]["amplitude_mm"]["value"] == pytest.approx(4, rel=0.02)
    assert cells(page, "left_tremor_frequency_hz")[0][0] == "5.00" and "Finger tapping" in page


def test_a_glitch_sets_no_record_at_ten_frames_a_second(tmp_path):
    frames = held() + held(1, ring_pip_flexion=90) + held()
    page = write(tmp_path / "report.html", frames, (np.arange(21) / 10).tolist()).read_text("utf-8")
    assert cells(page, "right_ring_pip_flexion")[1][0] == "0°"


def test_an_extreme_has_its_depth_picture_though_a_vague_frame_went_further(tmp_path):
    vague = changed(held(ring_mcp_flexion=70), sigma=np.full(21, 0.02))
    page = report(tmp_path, held(20) + held(ring_mcp_flexion=60) + vague + held())
    assert cells(page, "right_ring_mcp_flexion")[1][0] == "60°"
    row = re.search('id="right_ring_mcp_flexion">(.*?)</tr>', page)[1]
    assert row.count('alt="The depth at') == 2
