"""The learner's own constants, on made-up features whose signal is planted."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from torch.nn.functional import normalize

from vidlens.learning import collection, ridge
from vidlens.learning.collection import Collection
from vidlens.learning.features import Block, Features
from vidlens.learning.learner import Learner
from vidlens.learning.rule import Validation
from vidlens.learning.scenes import find_scenes
from vidlens.methods.auto.recall import Threshold
from vidlens.metrics import calibration_error
from vidlens.params.auto import AutoParams

CLASSES = 4


class World:
    """A class shows in its name, looks and motion as strongly as is asked, against noise of size 1."""

    def __init__(self, names=0.0, looks=0.0, motion=0.0, seed=0):
        self.strengths, self.generator, self.made = (
            (names, looks, motion),
            torch.Generator().manual_seed(seed),
            0,
        )

    def clips(self, labels):
        labels = torch.as_tensor(labels, dtype=torch.long)
        text, looks, motion = (
            strength * torch.eye(dim)[labels] + torch.randn(len(labels), dim, generator=self.generator)
            for strength, dim in zip(self.strengths, (CLASSES, 64, 48), strict=True)
        )
        motion = motion @ torch.linalg.qr(torch.randn(48, 48, generator=torch.Generator().manual_seed(0))).Q
        self.made += 1
        identities = [f"{self.made}-{row}" for row in range(len(labels))]
        others = {"motion": Block(motion.__getitem__, by_channel=True, is_dear=True)}
        return Features(identities, text, normalize(looks + 13 * torch.eye(64)[-1], dim=1), others)

    def learn(self, labels, truth=None):
        examples = self.clips(labels if truth is None else truth)
        return Learner.fit(
            examples, torch.as_tensor(labels, dtype=torch.long), examples.identities, self.clips([])
        )

    def test(self, learner, count=100):
        """The best class's probability, and whether it is right."""
        truth = torch.arange(CLASSES).repeat(count)
        sureness, best = learner.logits(self.clips(truth)).exp().max(1)
        return sureness.numpy(), (best == truth).numpy()


def shots(count):
    return torch.arange(CLASSES).repeat(count)


@pytest.mark.parametrize("signal", [{"names": 3}, {"looks": 5}, {"motion": 5}])
def test_the_examples_find_whichever_source_knows_the_class(signal):
    world = World(**signal)
    learner = world.learn(shots(8))
    assert world.test(learner)[1].mean() > 0.88
    rule = learner.rules[-1]
    assert (rule.name_share > 0.5) == ("names" in signal)
    assert "names" in signal or (rule.terms["looks"].share < 0.5) == ("motion" in signal)


def test_more_examples_help_and_stay_calibrated():
    accuracies = []
    for count in (0, 5, 100):
        runs = [(world := World(1, 1.5, 1.5, seed)).test(world.learn(shots(count))) for seed in range(5)]
        sureness, right = map(np.concatenate, zip(*runs, strict=True))
        accuracies.append(right.mean())
        assert calibration_error(sureness, right) < 0.1
    assert accuracies[0] + 0.03 < accuracies[1] < accuracies[2] - 0.03


def test_noise_is_not_learned():
    world = World()
    learner = world.learn(shots(20))
    assert (learner.validation.logits.argmax(1) == shots(20)).float().mean() < 0.4
    assert world.test(learner)[0].mean() < 0.4


def test_wrong_labels_are_named_and_do_little_harm():
    world, truth = World(2, 4, 4), shots(10)
    labels = torch.where(torch.arange(40) % 5 == 0, (truth + 1) % CLASSES, truth)
    learner = world.learn(labels, truth)
    assert learner.validation.suspect[labels != truth].sum() >= 6
    assert learner.validation.suspect[labels == truth].sum() <= 1
    assert world.test(learner)[1].mean() > 0.93


def test_having_more_examples_is_no_prior():
    world = World(looks=3)
    learner = world.learn([0] * 100 + [1, 2, 3] * 10)
    assert world.test(learner)[1].reshape(-1, CLASSES).mean(0).min() > 0.6


@pytest.mark.parametrize("taught", [[0], [0, 1]])
def test_classes_without_examples_keep_their_recall(taught):
    world = World(names=2.5)
    learner = world.learn(taught * 10)
    assert world.test(learner)[1].reshape(-1, CLASSES).mean(0)[2:].min() > 0.75


def test_motion_is_asked_for_only_where_it_can_matter():
    def never(*_):
        raise AssertionError

    def reading(clips, read):
        return replace(clips, others={"motion": clips.others["motion"]._replace(read=read)})

    clear = World(12, 12)
    for labels in (shots(0), torch.zeros(5, dtype=torch.long), shots(10)):
        examples = reading(clear.clips(labels), never)
        Learner.fit(examples, labels, examples.identities, World().clips([]))
    world, asked = World(names=3, motion=3), []
    learner, clips = world.learn(shots(8)), world.clips(shots(50))
    learner.logits(reading(clips, lambda rows: asked.extend(rows) or clips.read("motion")[rows]))
    assert 0 < len(asked) < 150


def test_the_collection_mends_scattered_mistakes():
    clips = World(names=1.5, looks=8).clips(shots(30))
    logits = Collection.fit(clips).logits(clips)
    assert (logits.argmax(1) == shots(30)).sum() > (clips.text.argmax(1) == shots(30)).sum() + 10


def test_a_rare_clip_keeps_its_label_among_many_of_one_class():
    clips = World(names=6).clips([0] * 200 + [1])
    clips.text[-1] = torch.tensor([0, 1.0, -9, -9])
    assert Collection.fit(clips).logits(clips)[-1].argmax() == 1


@given(st.integers(1, 2), st.integers(0, 99))
def test_one_or_two_videos_get_their_zero_shot_scores(count, seed):
    clips = World(1, 1, seed=seed).clips([0] * count)
    assert torch.equal(Collection.fit(clips).logits(clips), clips.text)


@pytest.mark.parametrize("count", [10, 100])
def test_a_member_gets_what_a_ridge_regression_without_it_says(count, monkeypatch):
    monkeypatch.setattr(collection, "ROUNDS", 1)
    clips = World(1, 3).clips(torch.arange(count) % CLASSES)
    looks, shares = clips.looks.numpy(), clips.text.softmax(1).numpy()
    expected = Ridge(collection.PENALTY).fit(looks[1:], shares[1:]).predict(looks[:1])[0] - shares[1:].mean(0)
    np.testing.assert_allclose(Collection.fit(clips).left_out[0], expected, atol=1e-3)


def test_more_examples_than_directions_lose_little(monkeypatch):
    monkeypatch.setattr(ridge, "RANK", 16)
    world = World(motion=5)
    assert world.test(world.learn(shots(30)))[1].mean() > 0.9


def test_near_duplicates_share_a_scene_unless_groups_are_given():
    places = World().clips(shots(2))
    looks = normalize(places.looks.repeat(3, 1) + 0.01 * torch.randn(24, 64), dim=1)

    def scenes_of(looks, groups=(None,) * 24):
        return find_scenes(looks, shots(6).numpy(), groups, [*map(str, range(24))]).numbers

    scenes = scenes_of(looks).reshape(3, 8)
    assert (scenes == scenes[0]).all() and len(set(scenes[0])) == 8
    assert len(set(scenes_of(looks, "abc" * 8))) == 3
    assert len(set(scenes_of(normalize(torch.ones(64) + 0.25 * torch.randn(24, 64), dim=1)))) > 4


def test_a_threshold_gives_its_recall_on_new_clips():
    random, recalls = np.random.default_rng(0), []
    for _ in range(300):
        chances = torch.tensor(random.beta(2, 3, 19 + 100))
        logits, measured = torch.stack([chances, 1 - chances], 1).log(), torch.ones(19, dtype=torch.bool)
        held_out = Validation(logits[:19], measured, ~measured)
        threshold = Threshold.find(AutoParams(recall_class="Fall"), ["fall", "walk"], np.zeros(19), held_out)
        recalls.append((threshold.choose(logits[19:].exp().numpy()) == 0).mean())
    assert np.mean(recalls) == pytest.approx(0.9, abs=0.015)
