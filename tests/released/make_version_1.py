"""Makes version-1.tar.gz. Run it from the root of a checkout of c8212c0, with that commit on PYTHONPATH:

    PYTHONPATH=$PWD python PATH/make_version_1.py PATH/version-1.tar.gz

The archive holds tiny weights, drawn clips, saved models, a finished project, and what each predicted.
"""

import json
import os
import shutil
import sys
import tarfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from tests import tiny
from tests.clips import write_clip
from tests.pca.tiny import settings, tiny_bert
from tests.projects import configure, dvc, make_project
from vidlens import Classifier

TINTS = {"red": (150, 0, 0), "green": (0, 150, 0), "blue": (0, 0, 150)}
LEFT_OUT = {".git", "__pycache__", "python", "tmp", "cache", "report.html"}

if __name__ == "__main__":
    archive, root = Path(sys.argv[1]).resolve(), Path("/tmp/released")
    shutil.rmtree(root, ignore_errors=True)
    (root / "project").mkdir(parents=True)
    os.environ["VIDLENS_CACHE"] = str(root / "cache")
    os.chdir(root)
    for tower in (tiny.TOWER, tiny.VISION):
        tower.update(hidden_size=16, intermediate_size=16, num_hidden_layers=3)
    tiny.tiny_siglip(Path("project/siglip"))
    tiny_bert(Path("project/bert"))
    random = np.random.default_rng(0)
    for folder, count in (("project/videos", 6), ("examples", 2)):
        for name, tint in TINTS.items():
            for number in range(count):
                blocks = random.integers(60, size=(4, 2, 2, 3)) + tint
                write_clip(Path(folder, name, f"{number}.mkv"), blocks.repeat(16, 1).repeat(16, 2))

    expected = {}
    encoder = {"features.model": "project/siglip", "features.precision": "fp32", "support.min_contrast": 0}
    for name, options in {
        "zero-shot": {"method": "zero-shot", "settings": encoder},
        "votes": {"settings": encoder},
        "votes-and-examples": {"support": "examples", "settings": encoder},
        "tip-x": {"support": "examples", "settings": encoder | {"support.source": "folder"}},
    }.items():
        rows = Classifier(list(TINTS), **options).classify("project/videos", save_model=f"models/{name}")
        expected[name] = rows.columns()

    changes = settings({"siglip": "siglip", "bert": "bert"}, {"caption.threshold": 0})
    changes |= {"features.model": "siglip", "features.precision": "fp32", "support.min_contrast": 0}
    project = make_project(Path("project"), Path("project/videos"), changes)
    dvc(project, "repro")
    shutil.copytree("project/results/model", "models/pca")
    expected["pca"] = Classifier(model="models/pca").classify("project/videos").columns()
    configure(project, {"method": "testv", "support.veto": 6.0})
    dvc(project, "repro")
    expected["project"] = pq.read_table("project/results/predictions.parquet").to_pydict()
    Path("expected.json").write_text(json.dumps(expected))

    with tarfile.open(archive, "w:gz") as file:
        for name in ("examples", "expected.json", "models", "project"):
            file.add(name, filter=lambda entry: None if Path(entry.name).name in LEFT_OUT else entry)
