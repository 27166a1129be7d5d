import subprocess
import sys

import pytest

from vidlens.errors import UsageError
from vidlens.params.compute import ComputeParams
from vidlens.params.prompts import PromptsParams
from vidlens.prompts.descriptions import describe_classes, read_descriptions
from vidlens.prompts.templates import fill_templates

CLASSES = ["WalkingWithDog", "no", "007", "Café"]
EXPECTED = {
    "WalkingWithDog": ["a dog on a lead", "a walk: in a park"],
    "no": ["a shaken head"],
    "Café": ["cups"],
}
YAML = 'walking with dog:\n  - a dog on a lead\n  - "a walk: in a park"\nNo: a shaken head\ncafé: cups\n'


def test_templates_need_neither_torch_nor_openai():
    code = (
        "import sys, stages.prompts as stage, vidlens.params as p;"
        "print(stage.describe_classes(['brush_hair'], p.PromptsParams(), p.ComputeParams())['brush_hair'][0],"
        "{'torch', 'openai'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True) == "a video of brush hair. set()\n"
    )


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("p.yaml", YAML.encode()),
        ("p.yml", YAML.replace("\n", "\r\n").encode("utf-8-sig")),
        ("p.txt", f"# mine\n\n{YAML}\n".encode()),
        (
            "p.JSON",
            '{\n\t"walking_with_dog":"a dog on a lead","NO": [" a shaken  head", ""], "Cafe\\u0301": "cups",'
            '"WALKINGWITHDOG": ["a walk: in a park", "a dog on a lead"]}'.encode("utf-8-sig"),
        ),
    ],
)
def test_file_as_users_save_it(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert read_descriptions(tmp_path / name, CLASSES) == EXPECTED


@pytest.mark.parametrize("source", ["file", "templates"])
def test_a_class_left_out_keeps_its_templates(tmp_path, source):
    (tmp_path / "p.yaml").write_text(YAML)
    result = describe_classes(
        CLASSES, PromptsParams(source=source, file=tmp_path / "p.yaml"), ComputeParams()
    )
    assert list(result) == CLASSES
    assert result == EXPECTED | {"007": fill_templates("007")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("walking with cat: purrs", '"walking with cat" is not one of the classes'),
        ("no:\n  - a head: shaken", "Quote any that holds a colon"),
        ("no:", '"no" has no description'),
        ("no: one\nno: two", "duplicate key"),
        ("- a dog", "must map classes to descriptions"),
        ("", "must map classes to descriptions"),
        ("no: [", "not valid YAML"),
    ],
)
def test_faulty_file(tmp_path, text, message):
    (tmp_path / "p.yaml").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_descriptions(tmp_path / "p.yaml", CLASSES)


def test_source_file_needs_a_file():
    with pytest.raises(UsageError, match=r"prompts\.file"):
        describe_classes(CLASSES, PromptsParams(source="file"), ComputeParams())
