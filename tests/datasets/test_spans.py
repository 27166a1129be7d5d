import pytest

from tests.clips import random_clip
from vidlens.datasets.build import build_index
from vidlens.datasets.tables import read_index, write_index
from vidlens.errors import UsageError
from vidlens.video.decode import duration_seconds

HEADER = "video;start_seconds;end_seconds;label\n"
FILES = ["long.mp4", "short.mp4", "new.mp4"]


def test_spans_mix_with_whole_videos_and_never_label_the_whole(training_set):
    rows = "long.mp4;9;12;Walk\nlong.mp4;1;2.5;fall\nlong.mp4;20;30;\nshort.mp4;;;Walk\nnew.mp4;;;\n"
    index = training_set(FILES, HEADER + rows + "LONG.mp4;9;12;walk\n")
    [split] = index.splits
    assert index.spans == {"long.mp4": ((("fall",), 1, 2.5), (("Walk",), 9, 12), ((), 20, 30))}
    assert (split.train_labels, split.test) == ({"short.mp4": ("Walk",)}, ("new.mp4",))
    assert split.classes == ("fall", "Walk") and not index.multi_label


def test_a_spreadsheets_row_of_sums_is_no_video(training_set):
    index = training_set(FILES, HEADER + "long.mp4;1;2;sit\nlong.mp4;3;4;eat\nTotal;4;6;\n")
    assert (list(index.spans), index.skipped) == (["long.mp4"], {})


def test_one_span_may_have_two_labels_and_one_class_is_enough(training_set):
    index = training_set(FILES, HEADER + "long.mp4;1;2;sit\nlong.mp4;1;2;eat\n")
    assert index.multi_label and index.spans["long.mp4"] == ((("eat", "sit"), 1, 2),)
    assert training_set(FILES, HEADER + "long.mp4;1;2;fall\n").splits[0].classes == ("fall",)


def test_spans_of_test_videos_are_not_trained_on(training_set):
    table = "video,start,end,label,split\nlong.mp4,1,2,fall,train\nnew.mp4,1,2,fall,test\n"
    assert list(training_set(FILES, table).spans) == ["long.mp4"]


@pytest.mark.parametrize(
    ("start", "end", "span"),
    [
        ("4,38", "83,5", (4.38, 83.5)),
        ("0:04.38", "1:23,5", (4.38, 83.5)),
        ("00:00:04,380", "1:01:23", (4.38, 3683)),
        ("4.38 s", "90:00", (4.38, 5400)),
        (".5", "1,234.5", (0.5, 1234.5)),
        ("1e-05", "1.234,5", (0.00001, 1234.5)),
        ("0", "1 234", (0, 1234)),
        ("0", "1.234", (0, 1.234)),
        ("0,5", "1,234", (0.5, 1.234)),
    ],
)
def test_times_as_people_type_them(training_set, start, end, span):
    assert training_set(FILES, f"{HEADER}long.mp4;{start};{end};fall\n").spans["long.mp4"][0][1:] == span


@pytest.mark.parametrize(
    ("start", "end", "cause"),
    [
        ("5", "2", "ends at 2, which is not after"),
        ("5", "5", "not after"),
        ("5", "", "both a start and an end"),
        ("-1", "2", '"-1" is not a time'),
        ("0", "inf", "not a time"),
        ("0", "1:75", "not a time"),
        ("0", "00:01:23:12", "not a time"),
        ("0", "1,234", "about 1 seconds or 1234"),
        ("0,5", "1.234", "about 1 seconds or 1234"),
    ],
)
def test_an_unclear_span_is_refused(training_set, start, end, cause):
    with pytest.raises(UsageError, match=f"line 2: .*{cause}"):
        training_set(FILES, f"{HEADER}long.mp4;{start};{end};fall\n")


def test_a_project_learns_from_each_span_as_from_a_clip(dataset_of, tmp_path):
    rows = "long.mp4;0.1;0.3;fall\nlong.mp4;0.3;99;walk\nlong.mp4;0;0.1;\nlong.mp4;;;\nshort.mp4;;;walk\n"
    params = dataset_of(FILES, HEADER + rows + "short.mp4;0;0.2;fall\n")
    for seed, name in enumerate(FILES):
        random_clip(params.videos / name, seed=seed)
    built, truth = build_index(params, "used")
    write_index(tmp_path, built)
    index = read_index(tmp_path)
    [split] = index.splits
    assert split.train_labels == {"long.mp4 at 0.1-0.3 s": ("fall",), "long.mp4 at 0.3-99 s": ("walk",)}
    assert split.test == ("long.mp4", "short.mp4") and truth["split1"] == {"short.mp4": ("walk",)}
    assert index.skipped == {"short.mp4 at 0-0.2 s": "left out of training: part of the test video short.mp4"}
    duration = duration_seconds(index.videos["long.mp4"])
    spans = [index.videos[name].span for name in split.train]
    seconds = [duration * part / span.parts for span in spans for part in span[1:]]
    assert seconds == pytest.approx([0.1, 0.3, 0.3, duration], abs=0.011)

    params.annotations.write_text(HEADER + rows + "long.mp4;1:23:00;1:25:00;fall\n")
    with pytest.raises(UsageError, match=r"line 7: the span starts at 4980 s, but long\.mp4 ends at"):
        build_index(params, "used")


@pytest.mark.parametrize(
    ("method", "rows", "cause"),
    [
        ("testv", "long.mp4,1,2,fall,\nshort.mp4,,,walk,", "only the default method"),
        ("pca", "long.mp4,1,2,fall,\nshort.mp4,,,walk,", "only the default method"),
        ("auto", "long.mp4,1,2,fall,test\nshort.mp4,,,walk,train", "a span for testing"),
        ("auto", "long.mp4,1,2,fall,\nlong.mp4,2,3,walk,", "no whole video is left"),
    ],
)
def test_a_project_never_takes_a_span_for_the_whole_video(index_of, method, rows, cause):
    with pytest.raises(UsageError, match=f"line 2 .*{cause}"):
        index_of(FILES, "video,start,end,label,split\n" + rows, method=method)
