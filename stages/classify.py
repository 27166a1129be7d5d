"""The method's model, its scores, and the predictions that follow from them."""

import shutil
from typing import Any

from stages.paths import CLASSIFY, MODEL, RESULTS
from stages.workspace import training_sets
from vidlens.errors import VidlensError
from vidlens.methods.evidence import save_evidence
from vidlens.methods.saved import save_model
from vidlens.params import Params
from vidlens.report.predictions import write_predictions
from vidlens.results import predictions

CURVE_COLUMNS = ("split", "model", "epoch", "train_loss", "validation_loss", "validation_score")


def run(params: Params) -> None:
    table: dict[str, list[Any]] = {}
    curves: list[dict[str, Any]] = []  # dvc.yaml lists their file even for a method that trains nothing
    for split, method, training, workspace in training_sets(params, "classify"):
        model = method.fit(training, workspace)
        answer = model.predict(training.tested, workspace, explain=True)
        if not (scores := answer.scores).videos:
            raise VidlensError(f"No test video of split {split.name} could be read.")
        if not table:
            shutil.rmtree(MODEL, ignore_errors=True)  # as DVC does
            save_model(MODEL, model.save)
        scores.save(CLASSIFY / split.name / "scores.h5")
        save_evidence(CLASSIFY / split.name, answer.evidence)
        curves += [{"split": split.name, **row} for row in answer.curves]
        columns = predictions(scores, answer.multi_label).columns()
        columns["baseline_label"] = [scores.classes[best] for best in scores.baseline.argmax(1)]
        columns["split"] = [split.name] * len(scores.videos)
        for name, values in columns.items():
            table.setdefault(name, []).extend(values)
    write_predictions(RESULTS / "curves.csv", {name: [row[name] for row in curves] for name in CURVE_COLUMNS})
    write_predictions(RESULTS / "predictions.parquet", table)
