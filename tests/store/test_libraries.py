"""A key holds the versions of the libraries that decide a result, and of no others."""

import ast
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import av
import pytest

import vidlens
from stages import watch
from stages.guard import GRAPH, read_watch_file
from tests.chat_server import chat_server
from tests.clips import random_clip
from vidlens.models.captioners import caption_videos
from vidlens.params import Params
from vidlens.params.compute import ComputeParams
from vidlens.params.language import CaptionerParams
from vidlens.store import code
from vidlens.store.code import code_digest

FRAMES = "vidlens.features.tasks:EncodeSamples", "vidlens.models.encoders.clip"
# They carry, store or show results, or make only what is paid for.
DECIDE_NOTHING = {
    *("bs4", "diffusers", "distributed", "h5py", "huggingface_hub", "jinja2", "matplotlib", "openai"),
    *("platformdirs", "pyarrow", "pydantic", "python_calamine", "rich", "ruamel", "safetensors"),
    *("threadpoolctl", "typer"),
}


@pytest.fixture
def upgrade(tmp_path, monkeypatch):
    """Puts the record of another version first on the path."""

    def install(name, suffix=".post1"):
        number = version(name).partition("+")[0] + suffix
        (record := tmp_path / name / f"{name}-{number}.dist-info").mkdir(parents=True)
        (record / "METADATA").write_text(f"Name: {name}\nVersion: {number}\n")
        monkeypatch.syspath_prepend(record.parent)
        code_digest.cache_clear()

    yield install
    code_digest.cache_clear()


def test_frames_are_encoded_again_after_an_upgrade_of_the_decoder(upgrade, siglip, encoded, tmp_path):
    random_clip(tmp_path / "videos/a.mp4", 0)

    def frames_encoded():
        encoded.clear()
        vidlens.classify(tmp_path / "videos", ["cat", "dog"], method="zero-shot", settings=siglip)
        return len(encoded)

    first, again = frames_encoded(), frames_encoded()
    upgrade("av")
    assert first > 0 and (again, frames_encoded()) == (0, first)


@pytest.mark.parametrize("name", ["av", "numpy", "pillow", "tokenizers", "torch", "transformers"])
def test_a_library_that_decodes_or_encodes_counts(upgrade, name):
    before = code_digest(*FRAMES)
    upgrade(name)
    assert code_digest(*FRAMES) != before


def test_another_ffmpeg_under_the_same_pyav_counts(upgrade, monkeypatch):
    before = code_digest(*FRAMES)
    monkeypatch.setattr(av, "ffmpeg_version_info", "0.1")
    upgrade("av", "")
    assert code_digest(*FRAMES) != before


@pytest.mark.parametrize(
    ("roots", "name", "suffix"),
    [
        (FRAMES, "huggingface_hub", ".post1"),
        (FRAMES, "torch", "+cu999"),
        (["vidlens.models.text_encoder:EncodeText"], "av", ".post1"),
        (["vidlens.report.previews:Previews"], "torch", ".post1"),
    ],
)
def test_what_cannot_change_an_item_does_not_count(upgrade, roots, name, suffix):
    before = code_digest(*roots)
    upgrade(name, suffix)
    assert code_digest(*roots) == before


def test_an_upgrade_asks_for_no_caption_again(upgrade, tmp_path):
    videos = [random_clip(tmp_path / "a.mp4", 0)]
    with chat_server() as server:
        params = CaptionerParams(backend="openai", model="stub", base_url=server.url)
        for name in ("av", "pillow"):
            upgrade(name)
            caption_videos(videos, params, ComputeParams())
    assert len(server.requests) == 1


def test_an_upgrade_makes_stages_stale_unless_they_are_paid_for(upgrade, tmp_path, monkeypatch):
    (tmp_path / GRAPH).write_bytes((Path(watch.__file__).parents[1] / GRAPH).read_bytes())
    monkeypatch.chdir(tmp_path)

    def states():
        watch.run(Params())
        return {name: read_watch_file(name) for name in ("prompts", "generate", "features", "classify")}

    before = states()
    upgrade("torch")
    assert {name for name, state in states().items() if state != before[name]} == {"features", "classify"}


def test_a_key_needs_no_import_of_torch():
    program = (
        f"import sys, {code.__name__} as code; code.code_digest(*{FRAMES}); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_every_library_is_known_to_decide_results_or_not():
    imported = set()
    for file in Path(vidlens.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    others = {name.partition(".")[0] for name in imported} - sys.stdlib_module_names - {"vidlens", "stages"}
    assert others - code.LIBRARIES.keys() <= DECIDE_NOTHING
