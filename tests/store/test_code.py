"""A key holds the code that decides a result, and no other."""

import os
import shutil
import sys
import time
from pathlib import Path

import pytest

import vidlens
from vidlens.errors import VidlensError
from vidlens.store import code
from vidlens.store.code import code_digest

FILES = {
    "__init__.py": "",
    "main.py": '''
"""A module."""
from math import floor
from sample import tools
from .tools import LIMIT

def task(value):
    """Does the work."""
    from sample.late import finish
    if value > LIMIT:  # too much
        raise ValueError("too large")
    return finish(floor(tools.double(value)))

def other():
    from math import trunc as finish
    return 1
''',
    "tools.py": "LIMIT = 9\ndef double(value): return 2 * value\ndef triple(value): return 3 * value\n",
    "late.py": "def finish(value):\n    return value + 1\n",
}


def forget():
    for cached in (code.code_digest, code._read, code._summary):
        cached.cache_clear()


@pytest.fixture
def digest_after(monkeypatch):
    """Edits a file as if before the process began."""

    def edit(file, old, new, measure):
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))
        monkeypatch.setattr(code, "STARTED", time.time())
        forget()
        return measure()

    yield edit
    forget()


@pytest.fixture
def sample(tmp_path, monkeypatch):
    (folder := tmp_path / "sample").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(code, "STARTED", time.time())
    forget()
    return folder


@pytest.mark.parametrize(
    ("file", "old", "new", "counts"),
    [
        ("main.py", "Does the work.", "Works.", False),
        ("main.py", "  # too much", "\n\n", False),
        ("main.py", "too large", "it is too large", False),
        ("main.py", "return 1", "return 2", False),
        ("tools.py", "3 * value", "4 * value", False),
        ("main.py", ">", ">=", True),
        ("main.py", "ValueError", "TypeError", True),
        ("main.py", "import floor", "import ceil as floor", True),
        ("tools.py", "9", "9.0", True),
        ("tools.py", "2 * value", "value * value", True),
        ("tools.py", "LIMIT = 9", "LIMIT = 9\nLIMIT += 1", True),
        ("late.py", "+ 1", "+ 0", True),  # though another function imports the same name from elsewhere
    ],
)
def test_only_code_that_can_be_reached_counts(sample, digest_after, file, old, new, counts):
    before = code_digest("sample.main:task")
    assert (
        digest_after(sample / file, old, new, lambda: code_digest("sample.main:task")) != before
    ) == counts
    assert "sample" not in sys.modules


def test_a_file_edited_under_a_running_process_is_refused(sample):
    os.utime(sample / "tools.py", (time.time(), time.time()))
    with pytest.raises(VidlensError, match=r"tools\.py changed while"):
        code_digest("sample.main:task")


def keys():
    """The part that stands for the code, in the key of each kind of computed item."""
    from vidlens.features.tasks import EncodeSamples
    from vidlens.methods.pca.activations import FrozenPass
    from vidlens.methods.pca.training import train
    from vidlens.models.encoders import ENCODERS

    return {
        "frames": code_digest(EncodeSamples, ENCODERS["siglip"].target),
        "activations": code_digest(FrozenPass),
        "checkpoints": code_digest(train),
    }


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("methods/pca/adapter.py", "HEADS = 8", "HEADS = 4", {"checkpoints"}),
        ("models/families/fused.py", " and depth else", " else", {"frames", "activations", "checkpoints"}),
        ("video/picture.py", "KNEE = 0.6", "KNEE = 0.7", {"frames", "activations", "checkpoints"}),
        ("models/weights.py", "model.eval()", "model", {"frames", "activations", "checkpoints"}),
        ("models/text_to_video/lavie.py", "0.18215", "0.2", set()),
        ("prompts/written.py", "at most 30 words", "at most 20 words", set()),
        ("models/language/server.py", "Lower concurrency", "Wait", set()),
        ("models/encoders/blip.py", "[:, 0]", "[:, 1]", set()),
        ("models/text_to_video/__init__.py", "teraflops=810", "teraflops=800", set()),
    ],
)
def test_an_edit_to_the_library_costs_only_what_it_can_change(
    tmp_path, monkeypatch, digest_after, file, old, new, changed
):
    before = keys()
    copy = shutil.copytree(Path(vidlens.__file__).parent, tmp_path / "vidlens")
    monkeypatch.setattr(vidlens.__spec__, "origin", str(copy / "__init__.py"))
    after = digest_after(copy / file, old, new, keys)
    assert {kind for kind in before if before[kind] != after[kind]} == changed
