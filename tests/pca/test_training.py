from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import torch

from tests.pca.knowledge import informed_loader
from tests.pca.tiny import in_turn, labelled, tiny_params
from vidlens.errors import VidlensError
from vidlens.methods.pca.loader import Loader
from vidlens.methods.pca.percept import fit_backbone, percept_loader
from vidlens.methods.pca.training import Job, Trained, Trainer, clearly_gains, rate, train
from vidlens.models.backbones.clip import Block


@pytest.mark.parametrize("mode", ["cached", "full"])
def test_killed_training_resumes_to_the_same_result(weights, videos, tmp_path, monkeypatch, mode):
    params = tiny_params(
        weights, {"pca.backbone.mode": mode, "pca.training.epochs": 3, "compute.device": "cpu"}
    )
    loader, clips = informed_loader(params, tmp_path, videos), labelled(in_turn(videos))
    whole = train("test", loader, clips)

    monkeypatch.setenv("VIDLENS_CACHE", str(tmp_path / "another"))
    epochs, run_epoch = [], Trainer.run_epoch

    def dying(self, epoch):
        epochs.append(epoch)
        loss = run_epoch(self, epoch)
        if len(epochs) == 2:
            raise KeyboardInterrupt
        return loss

    monkeypatch.setattr(Trainer, "run_epoch", dying)
    with pytest.raises(KeyboardInterrupt):
        train("test", loader, clips)
    resumed = train("test", loader, clips)
    train("test", loader, clips)
    assert epochs == [1, 2, 2, 3]
    assert resumed.curve == whole.curve
    torch.testing.assert_close(resumed.weights, whole.weights, atol=0, rtol=0)


def test_no_frozen_block_runs_after_the_first_pass(weights, videos, tmp_path, monkeypatch):
    loader, clips = informed_loader(tiny_params(weights), tmp_path, videos), labelled(in_turn(videos))
    loader.features(videos, loader.views)
    runs, forward = Counter(), Block.forward

    def counting(self, state):
        runs["trained" if self.layer.mlp.fc1.weight.requires_grad else "frozen"] += 1
        return forward(self, state)

    monkeypatch.setattr(Block, "forward", counting)
    for source in (loader, loader.without_adapters()):
        source.logits(source.restore(train("test", source, clips).weights, "test"), list(videos))
    assert runs["trained"] > 0 and runs["frozen"] == 0


@pytest.mark.parametrize("head", ["temporal", "mean"])
def test_the_two_modes_are_one_network(weights, videos, head):
    logits = []
    for mode in ("cached", "full"):
        changes = {"mode": mode, "merge": 1, "head": head}
        changes = {f"pca.backbone.{key}": value for key, value in changes.items()}
        params = tiny_params(weights, changes | {"pca.training.epochs": 0, "pca.training.views": 0})
        loader = Loader.plain(params, videos)
        trained = train("test", loader, labelled(in_turn(videos)))
        assert any(key.startswith("backbone.blocks.0.") for key in trained.weights) == (mode == "full")
        logits.append(loader.logits(loader.restore(trained.weights, "test"), list(videos)))
    torch.testing.assert_close(*logits, atol=0.02, rtol=0.02)


def test_two_processes_and_small_passes_train_as_one_does(weights, videos, tmp_path):
    def losses(changes):
        same = {"compute.device": "cpu", "pca.training.dropout": 0, "pca.training.batch_size": 4}
        params = tiny_params(weights, same | {"pca.training.validation": 0.33} | changes)
        loader, clips = informed_loader(params, tmp_path, videos), labelled(in_turn(videos))
        assert len(clips.hold_out(0.33, 0)[0].names) == 8  # so that the processes' shares are equal
        return [row["validation_loss"] for row in train("test", loader, clips).curve]

    alone = losses({})
    assert alone[-1] != pytest.approx(alone[0], rel=5e-4)
    assert losses({"pca.training.processes": 2, "pca.training.clips_per_pass": 1}) == pytest.approx(
        alone, rel=5e-5
    )


@pytest.mark.parametrize("precision", ["auto", "bf16"])
def test_mixed_precision_keeps_weights_in_fp32(weights, videos, tmp_path, precision):
    loader = informed_loader(tiny_params(weights, {"pca.backbone.precision": precision}), tmp_path, videos)
    trained = train("test", loader, labelled(in_turn(videos)))
    assert {weight.dtype for weight in trained.weights.values()} == {torch.float32}
    assert np.isfinite(trained.curve[-1]["train_loss"])


def test_the_best_validation_epoch_is_kept(weights, videos):
    loader = Loader.plain(
        tiny_params(weights, {"pca.training.epochs": 5, "pca.training.head_lr": 0.1}), videos
    )
    clips = labelled(in_turn(videos))
    job = Job.of("test", loader, clips)
    Trainer(job, job.first_head()).fit()
    trained, validation = Trained(**job.read_checkpoint()), job.validation
    best = max(trained.curve, key=lambda row: (row["validation_score"], -row["validation_loss"]))
    assert trained.epoch == best["epoch"]
    logits = loader.logits(loader.restore(trained.weights, "test"), validation.names)
    loss = clips.objective.loss(logits, torch.tensor(validation.targets)).mean()
    assert float(loss) == pytest.approx(best["validation_loss"], rel=1e-3)


@pytest.mark.parametrize(
    ("groups", "is_clear"), [([0] * 6, False), ([0, 0, 0, 1, 1, 1], False), ([0, 1, 2, 3, 4, 5], True)]
)
def test_a_gain_is_clear_only_if_several_groups_show_it(groups, is_clear):
    assert clearly_gains(torch.tensor([1.0, 1.0, 2.0, 1.0, 1.0, -0.5]), np.array(groups)) == is_clear


def test_divergence_is_an_error(weights, videos):
    loader = Loader.plain(tiny_params(weights, {"pca.training.lr": 1e30}), videos)
    with pytest.raises(VidlensError, match="diverged"):
        train("test", loader, labelled(in_turn(videos)))


@pytest.mark.parametrize("mode", ["frozen", "finetuned"])
def test_a_training_clips_scores_do_not_depend_on_its_groups_labels(weights, videos, mode, monkeypatch):
    params = tiny_params(weights, {"percept.mode": mode, "pca.training.epochs": 1, "compute.device": "cpu"})
    loader, labels = percept_loader(params, videos), in_turn(videos)
    features, groups = (
        loader.features(videos, range(1)),
        {name: str(index // 2) for index, name in enumerate(videos)},
    )
    clips = labelled(labels, groups=groups)
    fold_of = dict(zip(clips.groups, clips.folds(3, 0), strict=True))
    monkeypatch.setattr(
        type(clips), "folds", lambda self, *_, **__: np.array([fold_of[index] for index in self.groups])
    )
    first, second = list(videos)[:2]
    swapped = labelled(labels | {first: labels[second], second: labels[first]}, groups=groups)
    before, after = (fit_backbone(params, loader, features, some)[1] for some in (clips, swapped))
    unchanged = {name for name in videos if np.array_equal(before[name], after[name])}
    assert {first, second} <= unchanged < set(videos)


def test_the_rate_warms_up_then_decays():
    rates = [rate(step, warmup=4, steps=20) for step in range(20)]
    assert rates[:5] == [0.25, 0.5, 0.75, 1, 1]
    assert rates[12] == pytest.approx(0.5) and all(a > b > 0 for a, b in pairwise(rates[4:]))
    assert rate(0, warmup=0, steps=20) == 1
