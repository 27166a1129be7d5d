"""One small project, run to the end by each method. Tests work on copies of it."""

import shutil
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.pca.tiny import settings as pca_settings
from tests.pca.tiny import tiny_bert
from tests.pipeline import warm
from tests.projects import class_folders, make_project
from tests.tiny import tiny_siglip
from tests.tiny_generators import tiny_generator
from vidlens.store.database import DATABASE


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return {"features.model": tiny_siglip(tmp_path_factory.mktemp("encoder")), "compute.device": "cpu"}


@pytest.fixture(scope="session")
def generator(tmp_path_factory):
    section = tiny_generator("modelscope", tmp_path_factory.mktemp("generator"))
    section |= {"prompts_per_class": 2, "clips_per_prompt": 1}
    return {f"generate.{key}": value for key, value in section.items()}


@pytest.fixture(scope="session")
def pca(tmp_path_factory, encoder):
    weights = {"bert": tiny_bert(tmp_path_factory.mktemp("bert")), "siglip": encoder["features.model"]}
    return pca_settings(weights, {"method": "testv", "percept.folds": 2})


@dataclass
class Run:
    """A project and its item cache."""

    project: Path
    cache: Path

    def outputs(self):
        files = (file for name in ("data", "results") for file in (self.project / name).rglob("*"))
        return {str(file.relative_to(self.project)): file.read_bytes() for file in files if file.is_file()}

    def items(self):
        """When or where each result was written. Digests follow the clock; checkpoints get rewritten."""
        items = {}
        for folder in (folder for folder in self.cache.glob("items/*") if folder.name != "digests"):
            for file in folder.glob("??/[!.]*"):
                items[folder.name, file.name] = folder.name == "checkpoints" or file.stat().st_mtime_ns
            # A run may have been killed before it made the file or its table.
            address = f"{(folder / DATABASE).as_uri()}?mode=rw"
            with suppress(sqlite3.OperationalError), closing(sqlite3.connect(address, uri=True)) as database:
                rows = database.execute("SELECT name, rowid FROM items")
                items |= {(folder.name, name): row for name, row in rows}
        return items

    def copy(self, folder, monkeypatch):
        for source in (self.project, self.cache):
            shutil.copytree(source, folder / source.name)
        monkeypatch.setenv("VIDLENS_CACHE", str(folder / self.cache.name))
        return Run(folder / self.project.name, folder / self.cache.name)


@pytest.fixture(scope="session")
def finished_testv(tmp_path_factory, encoder, generator, pca):
    """Every stage of TeST-V has work here, and one video is broken."""
    folder = tmp_path_factory.mktemp("testv")
    run = Run(folder / "work", folder / "cache")
    videos = class_folders(run.project / "videos", per_class=5)
    (videos / "RideBike/broken.mp4").write_text("not a video")
    settings = {"support.source": "generated", "enhance.steps": ["gamma"], "testv.close_margin": None}
    make_project(run.project, videos, encoder | generator | pca | settings)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VIDLENS_CACHE", str(run.cache))
        warm.dvc(run.project, "repro")
    return run


@pytest.fixture(scope="session")
def finished_pca(tmp_path_factory, finished_testv):
    with pytest.MonkeyPatch.context() as patch:
        run = finished_testv.copy(tmp_path_factory.mktemp("pca"), patch)
        warm.dvc(run.project, "exp", "run", "-S", "method=pca")
    return run


@pytest.fixture
def testv_run(finished_testv, tmp_path, monkeypatch):
    return finished_testv.copy(tmp_path / "testv", monkeypatch)


@pytest.fixture
def pca_run(finished_pca, tmp_path, monkeypatch):
    return finished_pca.copy(tmp_path / "pca", monkeypatch)
