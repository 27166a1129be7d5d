from pathlib import Path

import numpy as np
import torch

from vidlens.features.clips import Clips
from vidlens.methods.evidence import Taught, load_evidence, save_evidence
from vidlens.methods.support import SupportSet
from vidlens.methods.teaching import review_evidence, teaching_order
from vidlens.store.origin import Origin
from vidlens.store.scores import Scores
from vidlens.video.source import Video

ORIGIN = Origin(*["test"] * len(Origin._fields))


def clips_of(scenes, contents=None):
    """A clip for each name, which looks like any other with its first letter."""
    videos = [
        Video(name, Path(name), content) for name, content in zip(scenes, contents or scenes, strict=True)
    ]
    clips = Clips.blank(videos, np.ones(len(videos), int), 1, 26, ORIGIN)
    clips.features[range(len(videos)), 0, [ord(name[0]) - ord("a") for name in scenes]] = 1
    return clips


def scores_of(sureness):
    values = np.array([[sure, 1 - sure] for sure in sureness.values()])
    return Scores(list(sureness), ["run", "sit"], values, values, values > 0.5)


def test_a_doubtful_scene_is_asked_about_once_before_the_others_have_their_turn():
    sureness = {"a1": 0.52, "a2": 0.5, "a3": 0.51, "b1": 0.8, "c1": 0.7, "d1": 0.999}
    order = review_evidence(scores_of(sureness), clips_of(sureness)).order
    assert order == ["a2", "c1", "b1", "a3", "a1", "d1"]


def test_examples_and_copies_are_not_asked_about_and_their_scenes_wait(tmp_path):
    sureness = {"a1": 0.5, "a2": 0.5, "b1": 0.7, "b copy": 0.7, "c1": 0.8, "d1": 1, "e1": 1}
    clips = clips_of(sureness, ["a1", "a2", "b1", "b1", "c1", "d1", "e1"])
    examples = SupportSet(clips_of(["a renamed"], ["a1"]), torch.tensor([1]), torch.tensor([True]))
    evidence = review_evidence(scores_of(sureness), clips, examples)
    assert (evidence.order[:-2], evidence.taught) == (["b1", "c1", "a2"], [Taught("a1", "sit")])
    save_evidence(tmp_path, [evidence])
    assert load_evidence(tmp_path) == [evidence]
    assert review_evidence(scores_of({"a1": 0.5}), clips.take([0]), examples).order == []


def test_motion_tells_apart_clips_that_look_alike():
    sureness = {"a1": 0.5, "a2": 0.55, "a3": 0.6, "b1": 0.99}
    scores, clips = scores_of(sureness), clips_of(sureness)
    motion = dict(
        zip(
            (video.identity for video in clips.videos),
            torch.tensor([[1, 0], [1, 0], [0, 1], [np.nan] * 2]),
            strict=True,
        )
    )
    assert review_evidence(scores, clips).order[:2] == ["a1", "a2"]
    assert review_evidence(scores, clips, None, motion).order[:2] == ["a1", "a3"]


def test_scores_alone_spread_over_the_classes():
    scores = np.array([[0.5, 0.5, 0, 0], [0.51, 0.49, 0, 0], [0, 0, 0.7, 0.3], [1, 0, 0, 0]])
    assert teaching_order(scores, 3) == [0, 2, 1]
    assert teaching_order(np.ones((2, 1)), 5) == [0, 1] and teaching_order(np.ones((0, 3)), 5) == []


def test_two_sure_tags_are_no_doubt():
    assert teaching_order(np.array([[0.99, 0.99], [0.99, 0.55]]), 1) == [1]
