import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from vidlens.datasets.index import LabelledSpan
from vidlens.report.events import event_figures
from vidlens.results import MultiLabelSegment, Results

# Tags, start, end, and the scores of a and b.
TIMELINE = [
    ([], 0, 10, 0.1, 0.1),
    (["a"], 10, 12, 0.9, 0.2),
    ([], 12, 20, 0.3, 0.1),
    (["a"], 20, 22, 0.8, 0.3),
    (["a", "b"], 22, 25, 0.95, 0.9),
    ([], 25, 40, 0.2, 0.1),
    (["a"], 40, 50, 0.7, 0.1),
]
SPANS = [(("a",), 9.5, 11), (("a",), 12, 14), (("b", "c"), 24, 30), ((), 0, 36)]


@pytest.fixture
def figures():
    rows = [MultiLabelSegment("v", "", 0, 0, start, end, tags) for tags, start, end, *_ in TIMELINE]
    segments = Results(rows, ["a", "b"], np.array([row[3:] for row in TIMELINE]))
    return event_figures(segments, {"v": [LabelledSpan(*span) for span in SPANS]}, ["a", "b", "c", "d"])


def test_touching_is_no_overlap_neighbours_are_one_alarm_and_unlabelled_time_is_not_judged(figures):
    counts = {name: list(row.values())[:5] for name, row in figures["classes"].items()}
    assert counts == {"a": [2, 1, 1, 1, 100], "b": [1, 1, 0, 0, 0], "c": [1, 0, 1, 0, 0], "d": [0] * 5}
    assert [figures[key] for key in ("hours", "events", "found", "missed")] == [0.01, 4, 2, 2]


def test_average_precision_is_that_of_every_labelled_instant(figures):
    times = np.arange(0.25, 36, 0.5)
    scores = [next(row[3] for row in TIMELINE if time < row[2]) for time in times]
    truth = [any("a" in tags and start < time < end for tags, start, end in SPANS) for time in times]
    a, b, c, d = (row["average_precision"] for row in figures["classes"].values())
    assert a == pytest.approx(100 * average_precision_score(truth, scores), abs=0.01)
    assert (c, d) == (0, None) and figures["map"] == pytest.approx((a + b) / 3, abs=0.01)
