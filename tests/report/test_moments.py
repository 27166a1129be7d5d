"""The pages for timelines and search hits, and the previews in them."""

import base64
import io
from pathlib import Path

import av
import numpy as np
import pytest

from tests.clips import write_clip
from tests.report.saving import save_labels, wait_until_playing
from vidlens.datasets.build import read_training_set
from vidlens.methods.evidence import Taught
from vidlens.params.dataset import DatasetParams
from vidlens.params.report import ReportParams
from vidlens.report.moments import write_search_report, write_timeline_report
from vidlens.report.previews import Stretch, previews
from vidlens.video import decode

pytestmark = pytest.mark.usefixtures("inside")
CLASSES = ["<i>walk", "fall"]
NAME = "hall #1?.mp4"
TIMELINE = {
    "video": [NAME] * 3,
    "start_seconds": [0.0, 10.0, 12.0],
    "end_seconds": [10.0, 12.0, 40.0],
    "label": ["<i>walk", "fall", "unknown"],
    "score": [0.9, 0.5, 0.2],
}


def clock(path, height=16, width=32):
    """Forty seconds, and its brightness is six times the time."""
    return write_clip(
        Path(path), np.ones((80, height, width, 3)) * 3 * np.arange(80)[:, None, None, None], fps=2
    )


def saved_spans():
    index = read_training_set(DatasetParams(videos=Path("videos"), annotations=Path("labels.csv")), None)
    assert NAME in index.partly_labelled
    return list(index.spans[NAME])


@pytest.mark.parametrize(
    ("seconds", "shown"), [((10, 12), [10]), (None, [5.7, 19, 32.3]), ((39.99, 50), [39.9])]
)
def test_a_preview_shows_its_time_in_a_format_that_browsers_play(seconds, shown):
    [preview] = previews({0: Stretch(clock("a.mkv", 15, 401), seconds)}).values()
    with av.open(io.BytesIO(base64.b64decode(preview["mp4"].partition(",")[2]))) as file:
        frames, stream = list(file.decode(video=0)), file.streams.video[0]
        assert (stream.name, stream.pix_fmt) == ("h264", "yuv420p") and stream.width <= 384
    assert len(frames) <= 60 and preview["starts"] == shown
    np.testing.assert_allclose(
        [frame.to_ndarray(format="rgb24").mean() / 6 for frame in frames[::20]], shown, atol=1
    )


def test_previews_are_cached_until_the_file_changes(monkeypatch):
    stretches, read = {0: Stretch(clock("a.mkv"), (1, 2))}, decode.read_frames
    first = previews(stretches)
    monkeypatch.setattr(decode, "read_frames", None)
    assert previews(stretches) == first
    monkeypatch.setattr(decode, "read_frames", read)
    changed = clock("a.mkv", 32)
    assert previews(stretches) == {} and previews({0: Stretch(changed, (1, 2))})[0] != first[0]


def test_moments_are_drawn_played_corrected_and_kept_for_the_next_round(opened):
    video = clock(f"videos/{NAME}")
    write_timeline_report(Path("r.html"), TIMELINE, CLASSES, {NAME: video}, {})
    page = opened(Path("r.html"))
    bars = page.locator("#tracks button")
    assert bars.all_inner_texts() == [*CLASSES, ""]
    track, fall = page.locator("#tracks .track").bounding_box(), bars.nth(1).bounding_box()
    assert [fall["x"] - track["x"], fall["width"]] == pytest.approx(
        [track["width"] / 4, track["width"] / 20], abs=1
    )
    bars.nth(1).click()
    wait_until_playing(page)
    page.wait_for_selector("#clock:text-matches('0:1[01]')")
    page.fill("#start", "10.5")
    page.click("#confirm")
    bars.nth(2).click()
    page.keyboard.press("0")
    bars.nth(0).click()
    page.click("#add-moment")
    page.fill("#start", "6")
    page.click("#options [title=fall]")  # refused, since it would end before it starts
    page.fill("#end", "7")
    page.click("#options [title=fall]")
    page.reload()
    save_labels(page)
    spans = [(("fall",), 6, 7), (("fall",), 10.5, 12), ((), 12, 40)]
    assert saved_spans() == spans

    taught = [Taught(video.content, "".join(labels), *seconds) for labels, *seconds in saved_spans()]
    write_timeline_report(Path("r.html"), TIMELINE, CLASSES, {NAME: video}, {}, taught=taught)
    page = opened(Path("r.html"))
    assert page.locator("#tracks .yours button").count() == 3
    assert page.inner_text("#done") == "0 of 3 reviewed" and page.input_value("#end") == "10"
    bars.nth(0).click()
    page.keyboard.press("Enter")
    save_labels(page)
    assert saved_spans() == [(("<i>walk",), 0, 10), *spans]
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_a_hit_without_a_preview_plays_from_the_original_file(opened):
    hits = {name: values[::-1] for name, values in TIMELINE.items() if name != "label"}
    videos = {NAME: clock(f"videos/{NAME}")}
    write_search_report(Path("out/r.html"), hits, "a <b>fall", videos, {}, ReportParams(queue=1))
    page = opened(Path("out/r.html"))
    assert page.inner_text("h1") == "3 hits for “a <b>fall”" and page.locator("#tiles img").count() == 2
    page.hover("#tiles button")
    wait_until_playing(page, "#tiles video")
    page.keyboard.type("10")
    page.click("#tracks button")
    wait_until_playing(page)
    assert page.evaluate("[player.duration, player.src.slice(-7)]") == [40, "#t=0,10"]
    save_labels(page)
    assert saved_spans() == [((), 10, 12), (("a <b>fall",), 12, 40)]


def test_tags_that_overlap_get_lanes_and_no_moment_is_a_page_too(opened):
    videos = {NAME: clock(f"videos/{NAME}")}
    tags = TIMELINE | {"start_seconds": [0, 0, 5], "end_seconds": [9, 9, 20], "label": [*CLASSES, "fall"]}
    write_timeline_report(Path("r.html"), tags, CLASSES, videos, {}, params=ReportParams(thumbnails=0))
    page = opened(Path("r.html"))
    assert page.locator("#tracks .lane:not(.yours)").count() == 3 and page.is_checked("#several")
    write_timeline_report(Path("r.html"), {name: [] for name in TIMELINE}, CLASSES, videos, {})
    assert opened(Path("r.html")).inner_text("h1") == "0 moments in 1 video"
