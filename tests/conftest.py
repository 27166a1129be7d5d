import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.update(
    DVC_NO_ANALYTICS="1",
    DO_NOT_TRACK="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
)

gc.set_threshold(100_000)  # torch and transformers make a million objects that all stay

# Started first, in this order, so that no worker is left with a long one at the end.
SLOWEST = (
    "finished projects",
    "pipeline/test_prefect.py",
    "pipeline/test_installed.py",
    "generation/test_pipeline.py",
)

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A worker takes a group at a time: a file's tests, or all those that start from a finished project."""
    groups = {}
    for item in items:
        file = item.path.relative_to(Path(__file__).parent).as_posix()
        is_forked = file.startswith("pipeline/") and hasattr(item.module, "warm")
        groups[item] = SLOWEST[0] if is_forked else file
        item.add_marker(pytest.mark.xdist_group(groups[item].replace(" ", "-").replace("/", ".")))
    items.sort(key=lambda item: SLOWEST.index(groups[item]) if groups[item] in SLOWEST else len(SLOWEST))


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """Every test starts with an empty item cache."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("VIDLENS_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def samples():
    if not os.environ.get("VIDLENS_SAMPLES"):
        pytest.skip("VIDLENS_SAMPLES is not set")
    return Path(os.environ["VIDLENS_SAMPLES"]).resolve()


@pytest.fixture(scope="session")
def siglip(tmp_path_factory):
    """Settings that choose a tiny random encoder."""
    from tests.tiny import tiny_siglip

    return {"features.model": str(tiny_siglip(tmp_path_factory.mktemp("siglip")))}


@pytest.fixture(scope="session")
def tiny_encoders(siglip, tmp_path_factory):
    """The same with one of motion."""
    from tests.tiny import tiny_vjepa2

    return siglip | {"motion.model": str(tiny_vjepa2(tmp_path_factory.mktemp("vjepa2")))}


@pytest.fixture
def encoded(monkeypatch):
    """Every frame that is decoded for the encoder, in this process."""
    from vidlens.features.tasks import EncodeSamples

    frames, read = [], EncodeSamples.read

    def noted(task, items):
        frames.extend(items if task.gives == "frames" else ())
        return read(task, items)

    monkeypatch.setattr(EncodeSamples, "read", noted)
    return frames
