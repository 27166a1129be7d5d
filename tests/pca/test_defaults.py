"""PCA as it is shipped. Only the weights are tiny."""

import json

import numpy as np
import pytest

from tests.clips import write_clip
from tests.pca.tiny import CLASSES, default_params, in_turn, labelled, random_videos
from vidlens import Classifier
from vidlens.datasets.examples import Example
from vidlens.features.rhythm import HERTZ, rhythm
from vidlens.methods.pca.knowledge import write_knowledge, write_text_knowledge
from vidlens.methods.pca.loader import Loader
from vidlens.methods.pca.scenes import training_clips
from vidlens.methods.pca.training import Trainer, train
from vidlens.methods.protocol import TrainingSet, learn
from vidlens.methods.saved import save_model
from vidlens.methods.workspace import Workspace


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    return random_videos(tmp_path_factory.mktemp("noise"), 105)


@pytest.mark.parametrize("kind", ["visual", "text"])
def test_the_adapters_learn_a_label_that_only_their_knowledge_carries(weights, noise, tmp_path, kind):
    params, labels, names = default_params(weights, {"pca.adapter.knowledge": kind}), in_turn(noise), [*noise]
    random = np.random.default_rng(0)
    signals = dict(zip(CLASSES, random.normal(size=(3, 32)), strict=True))
    frames = ({"frames": signals[labels[name][0]] + random.normal(size=(8, 32))} for name in names)
    write_knowledge(tmp_path, dict.fromkeys(names), frames, "")  # no cues, which the head would read itself
    write_text_knowledge(
        tmp_path / "text", {name: labels[name][0] for name in names}, params.text, params.compute
    )
    loader = Loader.plain(params, noise).informed(params.pca.adapter, tmp_path, tmp_path / "text")
    clips = labelled({name: labels[name] for name in names[:75]})

    def accuracy(loader):
        best = loader.logits(loader.restore(train("test", loader, clips).weights, "test"), names[75:]).argmax(
            1
        )
        return np.mean(
            [CLASSES[number] in labels[name] for number, name in zip(best, names[75:], strict=True)]
        )

    assert accuracy(loader) >= 0.9
    if kind == "visual":
        assert accuracy(loader.without_adapters()) <= 0.55  # chance is 0.33


def training_set(videos, labels):
    return TrainingSet(CLASSES, [Example(video, labels[video.name], video.content) for video in videos])


def test_noise_gives_near_uniform_scores(weights, noise, tmp_path):
    videos, workspace = [*noise.values()], Workspace(default_params(weights), tmp_path)
    model = learn(training_set(videos[:60], in_turn(noise)), workspace)
    assert model.predict(videos[60:80], workspace).scores.scores.max() < 0.5


def bouncing(hertz, seconds, across=False):
    """A textured square that swings in front of a still, textured wall."""
    random = np.random.default_rng(0)
    wall, square = (
        np.kron(random.integers(200, size=(side, side, 1)), np.ones((4, 4, 3))) for side in (12, 4)
    )
    frames = np.repeat(wall[None], len(seconds), 0).astype(np.uint8)
    for frame, top in zip(
        frames, (16 + 2.4 * np.sin(2 * np.pi * hertz * seconds)).round().astype(int), strict=True
    ):
        frame[top : top + 16, 16:32] = square
    return frames.swapaxes(1, 2).copy() if across else frames


@pytest.mark.parametrize(("hertz", "across", "rate"), [(1, True, 15), (2, False, 15), (3, False, 12)])
def test_rhythm_has_its_peak_at_the_motions_frequency_and_axis(hertz, across, rate):
    seconds = np.floor(np.arange(45) / 15 * rate) / rate  # a slower video repeats frames
    amplitudes = rhythm(bouncing(hertz, seconds, across), seconds).view(len(HERTZ), 2)
    frequency, axis = divmod(int(amplitudes.argmax()), 2)
    assert (HERTZ[frequency], axis) == (hertz, 0 if across else 1)


def test_a_still_or_tiny_clip_has_no_rhythm():
    seconds = np.arange(30) / 15
    assert not rhythm(bouncing(0, seconds), seconds).round(decimals=2).any()
    assert not rhythm(bouncing(1, seconds[:2]), seconds[:2]).any()


def tinted(folder, tints):
    grain = np.random.default_rng(0).integers(20, size=(len(tints), 4, 32, 32, 3))
    return [write_clip(folder / f"{row}.mkv", grain[row] + tint) for row, tint in enumerate(tints)]


@pytest.mark.parametrize("helps", [True, False])
def test_validation_decides_which_network_is_saved(weights, tmp_path, monkeypatch, helps):
    """The backbone, or else the cues, are blinded by noise."""
    from vidlens.methods.pca import cues, description

    videos, random = (
        tinted(tmp_path / "clips", [200 * np.eye(3)[row % 3] for row in range(24)]),
        np.random.default_rng(0),
    )
    if helps:
        monkeypatch.setattr(description, "pool_patches", lambda tokens: 0 * tokens.mean((1, 2, 3)))
    else:
        monkeypatch.setattr(cues, "CUE", 1e4)
        monkeypatch.setattr(cues, "floored", lambda logits: random.normal(size=logits.shape).astype("f"))
    params = default_params(weights, {"pca.training.epochs": 0})
    training = training_set(videos, in_turn(video.name for video in videos))
    save_model(tmp_path / "model", learn(training, Workspace(params, tmp_path)).save)
    [table] = json.loads((tmp_path / "model/model.json").read_text())["tables"]
    assert f"network {'with' if helps else 'without'} knowledge won" in table["text"]
    assert len([*(tmp_path / "model").glob("*.safetensors")]) == (3 if helps else 1)
    labels = [
        row.label
        for row in Classifier(model=tmp_path / "model").classify([video.path for video in videos[:3]])
    ]
    assert labels == [*CLASSES]


def test_without_knowledge_only_one_network_runs_and_a_new_video_retrains_nothing(
    weights, videos, tmp_path, monkeypatch
):
    changes = {"pca.adapter.knowledge": "none", "pca.training.epochs": 1, "text.model": "absent"}
    *taught, new = videos.values()
    workspace, training = (
        Workspace(default_params(weights, changes), tmp_path),
        training_set(taught, in_turn(videos)),
    )
    model = learn(training, workspace)
    assert [*model.weights] == ["baseline.safetensors"] and not [*tmp_path.iterdir()]
    monkeypatch.delattr(Trainer, "fit")
    again = learn(TrainingSet(CLASSES, training.examples, tested=[new]), workspace)
    assert again.predict([new], workspace, explain=True).scores.videos == [new.name]


def test_without_groups_a_scene_stays_on_one_side(weights, tmp_path):
    scenes = np.random.default_rng(0).permutation(np.indices((2, 2, 2)).reshape(3, -1).T)[:4] * 230
    videos = tinted(tmp_path / "clips", np.repeat(scenes, 6, 0))
    labels = in_turn(video.name for video in videos)
    clips = training_clips(training_set(videos, labels), Workspace(default_params(weights), tmp_path), labels)
    assert not clips.within_scenes and (clips.groups.reshape(4, 6) == clips.groups[::6, None]).all()
    assert 1 < len(set(clips.groups)) <= 4
