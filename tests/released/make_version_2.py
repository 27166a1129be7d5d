"""Makes version-2.tar.xz. Run it from the root of a checkout of 6a97509, with that commit on PYTHONPATH:

    PYTHONPATH=$PWD python PATH/make_version_2.py PATH/version-2.tar.xz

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

import vidlens
from tests import tiny
from tests.auto.test_train import fading, tinted
from tests.moments.footage import film
from tests.pca.tiny import settings, tiny_bert
from tests.projects import dvc, make_project

LEFT_OUT = {".git", "__pycache__", "python", "tmp", "cache", "report.html"}
WEIGHTS = {"features.model": "project/siglip", "motion.model": "project/vjepa2"}
EXACT = {"features.precision": "fp32", "motion.precision": "fp32", "pca.backbone.precision": "fp32"}

if __name__ == "__main__":
    archive, root = Path(sys.argv[1]).resolve(), Path("/tmp/released")
    shutil.rmtree(root, ignore_errors=True)
    (root / "project").mkdir(parents=True)
    os.environ["VIDLENS_CACHE"] = str(root / "cache")
    os.chdir(root)
    for tower in (tiny.TOWER, tiny.VISION):
        tower.update(hidden_size=16, intermediate_size=16, num_hidden_layers=3)
    tiny.tiny_siglip(Path("project/siglip"))
    tiny.tiny_vjepa2(Path("project/vjepa2"))
    tiny_bert(Path("project/bert"))
    for folder, count, seed in (("examples", 5, 0), ("project/videos", 3, 1)):
        fading(tinted(folder, count=count, seed=seed), count, seed)
    for seed in range(3):
        film(f"films/{seed}.mkv", ("grey", 6), ("red", 3), ("grey", 6), ("blue", 4), ("grey", 4), seed=seed)
    spans = "".join(f"{seed}.mkv,6,9,fire\n{seed}.mkv,15,19,flood\n" for seed in range(2))
    Path("spans.csv").write_text("video,start_seconds,end_seconds,label\n" + spans)

    common, classes = WEIGHTS | EXACT, sorted(path.name for path in Path("examples").iterdir())
    vidlens.train("examples", labels=[*classes, "purple"], settings=common).save("models/clips")
    vidlens.train("examples", recall=("dawn", 0.8), settings=common).save("models/recall")
    vidlens.train("examples", multi_label=True, settings=common).save("models/tags")
    vidlens.train("films", "spans.csv", settings=common).save("models/spans")
    vidlens.Classifier(classes, settings=common | {"features.stop_sooner": False}).classify(
        "examples", save_model="models/collection"
    )
    vidlens.Classifier(classes, method="testv", support="examples", settings=common).save("models/testv")
    pca = {"method": "pca", "pca.keep": "adapted", "pca.adapter.width": 16}
    pca["pca.backbone.model"] = "project/vjepa2"
    vidlens.train("examples", settings=common | pca).save("models/pca")
    paper = settings({"siglip": "project/siglip", "bert": "project/bert"}, {"caption.threshold": 0})
    vidlens.train("examples", settings=common | paper).save("models/pca-paper")

    expected = {
        path.name: vidlens.classify("project/videos", model=path).columns()
        for path in Path("models").iterdir()
    }
    expected["timeline"] = vidlens.Classifier(model="models/spans").timeline("films/2.mkv").columns()
    rows = [
        f"{path.parent.name}/{path.name},{path.parent.name},{'test' if path.stem == '0' else 'train'}\n"
        for path in sorted(Path("project/videos").glob("*/*"))
    ]
    Path("project/labels.csv").write_text("video,label,split\n" + "".join(rows))
    changes = EXACT | {"features.model": "siglip", "motion.model": "vjepa2"}
    project = make_project(
        Path("project"), Path("project/videos"), changes, annotations=Path("project/labels.csv")
    )
    dvc(project, "repro")
    expected["project"] = pq.read_table("project/results/predictions.parquet").to_pydict()
    Path("expected.json").write_text(json.dumps(expected, default=np.ndarray.tolist))

    with tarfile.open(archive, "w:xz", preset=8) as file:
        for name in ("examples", "expected.json", "films", "models", "project", "spans.csv"):
            file.add(name, filter=lambda entry: None if Path(entry.name).name in LEFT_OUT else entry)
