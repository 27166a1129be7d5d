import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.pca.tiny import CLASSES, FRAMES, in_turn, labelled, tiny_params
from vidlens.errors import UsageError
from vidlens.learning.folds import FOLDS
from vidlens.learning.ridge import PENALTY
from vidlens.methods.pca import head as head_module
from vidlens.methods.pca.adapter import Adapter
from vidlens.methods.pca.description import Part, describe_frames, measure_motion, parts_of
from vidlens.methods.pca.head import fit_head
from vidlens.methods.pca.objective import Objective, asymmetric
from vidlens.params.pca import AdapterParams, BackboneParams, CaptionParams
from vidlens.video.decode import Square, read_frames


@pytest.mark.parametrize("structure", ["addition", "res-cross", "res-prompt", "adapt"])
def test_an_adapter_reads_neither_padding_nor_other_clips(structure):
    torch.manual_seed(0)
    adapter = Adapter(AdapterParams(structure=structure, width=16), 12, 10)
    state, text = torch.randn(3, 2, 5, 12), torch.randn(3, 7, 10)
    mask = torch.arange(7) < torch.tensor([[3], [7], [5]])
    assert not adapter(state, text, mask).any()
    torch.nn.init.normal_(adapter.write.weight)
    together = adapter(state, text, mask)[:1]
    torch.testing.assert_close(together, adapter(state[:1], text[:1, :3], mask[:1, :3]))
    assert not torch.allclose(together, adapter(state[:1], text[1:2, :3], mask[:1, :3]))


def test_adapters_may_not_sit_among_frozen_blocks(weights):
    with pytest.raises(UsageError, match="trained_blocks must be 2"):
        tiny_params(weights, {"pca.adapter.blocks": 3, "pca.backbone.trained_blocks": 1})


def test_motion_follows_an_object_and_ignores_the_background():
    torch.manual_seed(0)
    patches = torch.randn(8, 8, 32).repeat(1, 4, 1, 1, 1)
    thing = torch.randn(2, 2, 32)
    for time in range(4):
        patches[0, time, time + 1 : time + 3, 3:5] = thing
    down, up = measure_motion(patches)[0], measure_motion(patches.flip(1))[0]
    assert down[0] > down[1]  # more motion along rows than along columns
    assert down[2] > 0.3 and float(up[2]) == pytest.approx(-float(down[2]), abs=1e-4)


def first_clips(count):
    return labelled(in_turn(map(str, range(count))))


def test_only_the_temporal_head_tells_a_clip_from_its_reverse():
    torch.manual_seed(0)
    rising = torch.randn(40, 1, 16) + torch.linspace(-1, 1, 4)[:, None] * torch.randn(16)
    frames, truth = torch.stack([rising, rising.flip(1)], 1).flatten(0, 1), torch.arange(80) % 2
    clips = labelled({str(row): (CLASSES[row % 2],) for row in range(40)})

    def accuracy(kind, motion):
        features = describe_frames(frames, motion)
        parts = parts_of(BackboneParams(name="clip-3d", head=kind), features.shape[1])
        head = fit_head(features[:40, None], parts, clips).head
        return (head(features[40:]).argmax(1) == truth[40:]).float().mean()

    assert accuracy("temporal", torch.zeros(80, 8)) == 1 and accuracy("mean", None) < 0.7


def test_class_names_help_a_probe_with_few_clips():
    torch.manual_seed(0)
    names, targets = torch.randn(3, 400), torch.eye(3).repeat(103, 1)
    features = describe_frames((targets @ names * 0.12 + torch.randn(309, 400))[:, None], None)

    def accuracy(directions):
        head = fit_head(features[:9, None], [Part(400, 1)], first_clips(9), directions).head
        return (head(features[9:]).argmax(1) == targets[9:].argmax(1)).float().mean()

    assert accuracy(names) > accuracy(None) + 0.2


def test_left_out_predictions_equal_a_refit(monkeypatch):
    from sklearn.linear_model import Ridge

    torch.manual_seed(0)
    monkeypatch.setattr(head_module, "_calibrate", lambda *_: (torch.ones(()), torch.zeros(())))
    features, clips = torch.randn(15, 1, 20), first_clips(15)
    head, held_out = fit_head(features, [Part(20, 1)], clips)
    inputs, folds = ((features[:, 0] - head.centre) * head.scale).numpy(), clips.folds(FOLDS, 0)
    for fold in range(FOLDS):
        refit = Ridge(PENALTY).fit(inputs[folds != fold], clips.targets[folds != fold])
        predicted = np.stack([held_out[name] for name in clips.where(folds == fold).names])
        np.testing.assert_allclose(predicted, refit.predict(inputs[folds == fold]), atol=1e-6)


def test_a_probe_is_judged_on_other_groups():
    """Each group has one label and a look of its own, which says nothing of any other group."""
    torch.manual_seed(0)
    features = (torch.randn(30, 1, 200) + 0.1 * torch.randn(30, 4, 200)).flatten(0, 1)[:, None]
    labels = {str(row): (CLASSES[row // 4 % 3],) for row in range(120)}

    def accuracy(groups):
        held_out = fit_head(features, [Part(200, 1)], labelled(labels, groups=groups)).held_out
        return np.mean([CLASSES[held_out[name].argmax()] == label for name, (label,) in labels.items()])

    assert accuracy({name: str(int(name) // 4) for name in labels}) < 0.5 < 0.9 < accuracy(None)


def test_asymmetric_loss_by_hand():
    logits, targets = torch.tensor([[0.0, 0.0, -4.0]]), torch.tensor([[1.0, 0.0, 0.0]])
    assert float(asymmetric(logits, targets)) == pytest.approx(
        -0.5 * math.log(0.5) - 0.45**4 * math.log(0.55)
    )


def test_cross_entropy_is_refused_for_several_labels():
    assert Objective.choose("auto", True).loss_name == "soft-margin"
    with pytest.raises(UsageError, match="several labels"):
        Objective.choose("cross-entropy", True)


def test_the_threshold_separates_the_validation_labels():
    targets = np.array([[1, 1, 0], [0, 1, 0], [1, 0, 1]], np.float32)
    scores, objective = targets * 0.2 + 0.1, Objective("asymmetric", True)
    threshold = objective.best_threshold(scores, targets)
    assert threshold == pytest.approx(0.2, abs=0.011)
    assert (objective.head(threshold).choose(scores) == targets).all() and objective.quality(
        scores, targets
    ) == 100


@given(st.lists(st.tuples(st.integers(0, 9), st.sets(st.sampled_from(CLASSES), min_size=1)), max_size=30))
def test_validation_takes_whole_groups_and_no_whole_class(rows):
    rows = [*rows, (10, {"Jump"}), (11, {"Jump"}), (12, {"Jump"})]
    labels = {str(index): tuple(tags) for index, (_, tags) in enumerate(rows)}
    clips = labelled(labels, groups={str(index): str(group) for index, (group, _) in enumerate(rows)})
    fit, validation = clips.hold_out(0.2, seed=1)
    assert sorted(fit.names + validation.names) == sorted(labels) and validation.names
    assert not set(fit.groups) & set(validation.groups)
    assert (fit.targets.any(0) == clips.targets.any(0)).all()


def test_folds_are_stratified():
    clips = labelled(in_turn(map(str, range(30))))
    assert clips.hold_out(0.2, seed=0)[1].targets.sum(0).tolist() == [2, 2, 2]


@pytest.mark.parametrize(("count", "message"), [(1, "at least 2 groups"), (3, "Label more clips")])
def test_too_few_clips_are_refused(count, message):
    with pytest.raises(UsageError, match=message):
        labelled(in_turn(map(str, range(count)))).hold_out(0.2, seed=0)


@pytest.mark.parametrize("augment", ["crop", "flip", "jitter", "grayscale"])
def test_views_are_repeatable_and_differ_from_the_clean_one(videos, augment):
    def read(number):
        return read_frames(
            videos["0.mkv"].augmented((augment,), number), FRAMES, sizing=Square(16, 16)
        ).pixels

    clean, *views = map(read, range(16))
    assert {view.shape for view in views} == {clean.shape}
    assert any(not np.array_equal(view, clean) for view in views)
    assert np.array_equal(views[2], read(3))


def test_noise_gives_near_uniform_scores_although_each_clip_has_a_twin_view():
    generator, objective = torch.Generator().manual_seed(0), Objective("cross-entropy", False)
    clips = torch.randn(160, 1, 300, generator=generator)
    views = clips + 0.1 * torch.randn(160, 2, 300, generator=generator)
    six = replace(first_clips(60), classes=tuple("abcdef"), targets=np.tile(np.eye(6, dtype="f"), (10, 1)))
    for labels, most in ((six, CaptionParams().threshold), (first_clips(60), 1 / 3 + 0.1)):
        head = fit_head(views[:60], [Part(300, 1)], labels).head
        assert objective.scores(head(views[60:, 0]).detach()).max() < most
