import pytest

from vidlens.datasets import text
from vidlens.datasets.classes import (
    MAX_CLASSES,
    ClassList,
    check_class_names,
    parse_class_names,
    read_class_list,
    read_class_names,
)
from vidlens.datasets.examples import read_examples
from vidlens.errors import UsageError

NAMES = ["3 point shot", "sit, then stand", "backflip (human)", "Café"]


def saved(folder, content, name="classes.txt"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize(
    ("head", "line", "first_id"),
    [
        ("", "{name}\n", None),
        ("\ufeff", " {name} \r\n\r\n", None),
        ("", "{name}\r", None),
        ("", '"{name}",,\n', None),
        ("", "- {name}\n", None),
        ("Label\n", "{name}\n", None),
        ("# for the gym\n", "{name}\n", None),
        ("What we look for:\n", "{name}\n", None),
        ("Our action classes\n\n", "{name}\n", None),
        ("name;notes\n", "{name};none\n", None),
        ("", "{id} {name}\r\n", 1),
        ("", "{id}. {name}\n", 1),
        ("", "{id}\t{name}\n", 0),
        ("", "{id}: {name}\n", 0),
        ("", "{id},{name}\n", 5),
        ("", '"{id}","{name}"\n', 0),
        ("", "{name};{id}\n", 0),
        ("Gym 2024\n", "{id} {name}\n", 1),
        ("id,name\n", '{id},"{name}"\n', 0),
        (",label\n", '{id},"{name}"\n', None),
        ("Gym;\n;\nClass Name;ID\n", "{name};{id}\n", 1),
    ],
)
def test_class_files_as_people_save_them(tmp_path, head, line, first_id):
    body = "".join(line.format(id=index, name=name) for index, name in enumerate(NAMES, first_id or 0))
    ids = None if first_id is None else list(range(first_id, first_id + 4))
    assert read_class_list(saved(tmp_path, head + body)) == ClassList(NAMES, ids)


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("2 point shot\n3 point shot\n", ["2 point shot", "3 point shot"]),
        ("1 person\n2 people\n3 people\n", ["1 person", "2 people", "3 people"]),
        ("3 point shot\n", ["3 point shot"]),
        ("Level 1\nLevel 2\n", ["Level 1", "Level 2"]),
        ('"a {b}"\n"c: d"\n', ["a {b}", "c: d"]),
        ("[old] fall\nsport: tennis\nage > 60\n", ["[old] fall", "sport: tennis", "age > 60"]),
        ("walk\nsquat 1\nlunge 2\njump 3\n", ["walk", "squat 1", "lunge 2", "jump 3"]),
        ("0\n1\n2\n", ["0", "1", "2"]),
        ("8 Basketball\n27 Drumming\n", ["Basketball", "Drumming"]),
        ("action\ncomedy\ndrama\n", ["action", "comedy", "drama"]),
        ("run, walk, jump\n", ["run", "walk", "jump"]),
        ("BrushHair\nrun\nbrush_hair\nRUN.\n\uff52un\n", ["BrushHair", "run"]),
        ("brush\xa0hair\nrun\n", ["brush hair", "run"]),
        ("very " * 2000 + "long\nrun\n", ["very " * 2000 + "long", "run"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_names_keep_their_numbers_and_repeats_count_once(tmp_path, content, names):
    assert read_class_names(saved(tmp_path, content)) == names


@pytest.mark.parametrize(
    ("name", "content", "ids"),
    [
        ("c.json", '["no", "b"]', None),
        ("c.json", '{"b": 1, "no": 0}', [0, 1]),
        ("c.json", '{"1": "b", "0": "no"}', [0, 1]),
        ("c.json", '{"model_type": "x", "id2label": {"0": "no", "1": "b"}}', [0, 1]),
        ("c.json", '{"images": [], "categories": [{"id": 3, "name": "no"}, {"id": 5, "name": "b"}]}', [3, 5]),
        ("c.txt", '["no", "b"]', None),
        ("c.txt", "[\n  'no',\n  'b',\n]\n", None),
        ("c.txt", "[no, b]", None),
        ("c.txt", "{0: 'no',\n 1: 'b'}", [0, 1]),
        ("c.txt", "nc: 2\nnames: ['no', 'b']\n", [0, 1]),
        ("c.txt", "no 0\nb 1\n", [0, 1]),
        ("c.txt", "no=1\nb=2\n", [1, 2]),
        ("c.yaml", "path: ../data\nnames:\n  0: no # comment\n  1: b\n", [0, 1]),
        ("c.yml", "classes:\n- no\n- b\n", None),
        ("c.yml", "- no\n- b\n", None),
    ],
)
def test_lists_that_programs_write(tmp_path, name, content, ids):
    assert read_class_list(saved(tmp_path, content, name)) == ClassList(["no", "b"], ids)


@pytest.mark.parametrize(
    ("name", "content", "seen"),
    [
        (
            "c.txt",
            "# label:color_rgb:parts:actions\nfall:250,50,83::\nwalk:5,2,1::\n",
            "CVAT label map.*fall:250",
        ),
        ("c.pbtxt", 'item {\n  name: "fall"\n  id: 1\n}\n', "protobuf.*item {"),
        ("c.xml", '<Choices>\n<Choice value="fall"/>\n</Choices>\n', "<Choices>"),
        ("c.py", 'CLASSES = ("fall", "walk")\n', "CLASSES ="),
        ("c.txt", '("fall", "walk")\n', '"fall", "walk"'),
        ("c.ini", "[classes]\nfall\nwalk\n", "not valid JSON or YAML"),
        ("c.txt", "fall 250 50 83\nwalk 5 2 1\n", "fall 250"),
        ("c.txt", "0 fall #ff0000\n1 walk #00ff00\n", "fall #ff0000"),
        ("c.csv", "0,fall,red\n1,walk,green\n", "fall,red"),
        ("c.txt", "fall: someone falls\nwalk: someone walks\n", "fall: someone"),
        ("c.txt", "a.mp4 0\nb.mp4 1\n", "a.mp4"),
        ("c.yaml", "nc: 2\ntrain: images\n", "'nc'"),
        ("c.json", '{"fall": [1, 2, 3]}', "'fall'"),
        ("c.json", '[["fall", 0]]', "'fall'"),
    ],
)
def test_a_list_that_is_not_understood_never_becomes_classes(tmp_path, name, content, seen):
    with pytest.raises(UsageError, match=seen):
        read_class_names(saved(tmp_path, content, name))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_encodings_that_windows_saves_in(tmp_path, encoding):
    names = ["été", "à côté", "ça \u2013 5€"]
    assert read_class_names(saved(tmp_path, "\r\n".join(names).encode(encoding))) == names


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n \n", "names no class"),
        ("180 turn\n360 dunk\n", "an id or part of the name"),
        ("1 run\n2 walk\n3 sit\njump\n", '"jump" has no id'),
        ("1,run\n1,walk\n", 'id 1 is both "run" and "walk"'),
        ("id,name\n0,sit, then stand\n", "line 2: 3 cells"),
        (b"PK\3\4\0\0", "not text"),
        ("fall 3\nwalk 7\n", "an id or part of the name"),
        ("".join(f"c{n}\n" for n in range(MAX_CLASSES + 1)), "more than 25,000 classes"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unclear_files_are_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        read_class_names(saved(tmp_path, content))


@pytest.mark.parametrize("content", ["id,name\n", "id\n0\n1\n2\n"])
def test_headings_and_ids_are_no_class_names(tmp_path, content):
    with pytest.raises(UsageError, match="only headings and ids"):
        read_class_names(saved(tmp_path, content))


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.txt").open("wb") as file:
        file.truncate(text.MAX_FILE_BYTES + 1)
    with pytest.raises(UsageError, match="may have 256 MB"):
        read_class_names(tmp_path / "big.txt")


def test_names_on_a_command_line():
    typed = ' run,"sit, then stand", jump (high, long) ,,12" pizza,=1+1,Run,'
    assert parse_class_names(typed) == ["run", "sit, then stand", "jump (high, long)", '12" pizza', "=1+1"]
    assert parse_class_names("['run', 'sit, then stand']") == ["run", "sit, then stand"]
    with pytest.raises(UsageError, match="with commas"):
        parse_class_names("run;walk")


@pytest.mark.parametrize("names", ["run,walk", [], ["run", ""], ["run", 3], ["run", None]])
def test_wrong_names_from_python(names):
    with pytest.raises(UsageError):
        check_class_names(names)


def test_example_folders_match_classes_in_any_style(tmp_path):
    (tmp_path / "walking_with_dog").mkdir()
    (tmp_path / "walking_with_dog/a.mp4").write_text("a")
    [(video, (label,), _)] = read_examples(tmp_path, ["Run", "WalkingWithDog"])
    assert (video.name, label) == (f"{tmp_path}/walking_with_dog/a.mp4", "WalkingWithDog")
    with pytest.raises(UsageError, match="walking_with_dog is named after none of the classes"):
        read_examples(tmp_path, ["Run", "Sit"])


@pytest.mark.parametrize(("text", "encoding"), [("люди, дым", "cp1251"), ("歩いている\n転倒", "shift_jis")])
def test_another_alphabets_code_page_is_refused(tmp_path, text, encoding):
    (tmp_path / "names.txt").write_bytes(text.encode(encoding))
    with pytest.raises(UsageError, match="Save it as UTF-8"):
        read_class_names(tmp_path / "names.txt")
