from itertools import islice

import pytest
import safetensors.torch
import torch

from tests.pca.knowledge import informed_loader
from tests.pca.tiny import FRAMES, in_turn, labelled, tiny_params
from vidlens.errors import UsageError, VidlensError
from vidlens.methods.pca.gradcam import grad_cam
from vidlens.methods.pca.training import Job, Trainer
from vidlens.models.backbones import load_backbone, r2plus1d, resolved, uniformer
from vidlens.models.weights import read_checkpoint
from vidlens.params.pca import BackboneParams

FAMILIES = [
    ("clip-3d", "siglip"),
    ("clip-3d", "clip"),
    ("clip-vit", "siglip"),
    ("timesformer", "timesformer"),
    ("r2plus1d", "r2plus1d"),
    ("uniformer", "uniformer"),
    ("vjepa2", "vjepa2"),
]


def pooled(name, source, side):
    """A backbone's pooled frames for random pixels, and those pixels as its own library takes them."""
    backbone = load_backbone(BackboneParams(name=name, model=source, mode="full"), FRAMES)
    pixels = torch.randint(256, (2, FRAMES, side, side, 3), generator=torch.Generator().manual_seed(0))
    state = backbone.embed(pixels.byte())
    for block, width in zip(backbone.blocks, backbone.widths, strict=True):
        state = block(state)
        assert state.shape[-1] == width
    return backbone.pool(state), (pixels / 255 - torch.tensor(backbone.mean)) / torch.tensor(backbone.std)


@pytest.mark.parametrize("name", ["clip-vit", "clip-3d"])
@pytest.mark.parametrize("kind", ["siglip", "clip"])
def test_clip_backbones_start_as_the_image_tower(weights, name, kind):
    from transformers import AutoModel

    frames, pixels = pooled(name, weights[kind], 32)
    tower = AutoModel.from_pretrained(weights[kind]).vision_model
    torch.testing.assert_close(frames.flatten(0, 1), tower(pixels.flatten(0, 1).movedim(-1, 1)).pooler_output)


def test_vjepa2_matches_transformers_below_its_top_blocks(weights):
    from transformers import VJEPA2Model

    frames, pixels = pooled("vjepa2", weights["vjepa2"], 64)
    encoder = VJEPA2Model.from_pretrained(weights["vjepa2"]).encoder
    del encoder.layer[5:]
    encoder.layernorm = torch.nn.LayerNorm(32, elementwise_affine=False)
    tokens = encoder(pixels.movedim(-1, 2)).last_hidden_state
    torch.testing.assert_close(frames, tokens.unflatten(1, (2, 4)).mean(2), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("kind", "name"), [("clip", "clip-3d"), ("timesformer",) * 2, ("vjepa2",) * 2])
def test_auto_is_the_network_that_the_weights_hold(weights, kind, name):
    assert resolved(BackboneParams(model=weights[kind])).name == name


def test_timesformer_matches_transformers(weights):
    from transformers import TimesformerModel

    frames, pixels = pooled("timesformer", weights["timesformer"], 32)
    expected = TimesformerModel.from_pretrained(weights["timesformer"])(pixels.movedim(-1, 2))
    torch.testing.assert_close(frames, expected.last_hidden_state[:, :1])


def test_timesformer_patches_are_ordered_by_time(weights):
    backbone = load_backbone(BackboneParams(name="timesformer", model=weights["timesformer"]), FRAMES)
    pixels = torch.zeros(2, FRAMES, 32, 32, 3, dtype=torch.uint8)
    pixels[1, 2, 8:16, 24:] = 255
    dark, lit = backbone.patches(backbone.embed(pixels))
    assert (dark != lit).any(-1).nonzero().tolist() == [[2, 1, 3]]


@pytest.mark.parametrize("module", [r2plus1d, uniformer])
def test_cutting_a_convolutional_network_into_blocks_keeps_its_output(weights, module):
    name = module.__name__.rpartition(".")[2]
    frames, pixels = pooled(name, weights[name], 64)
    whole = module.network((1, 1, 1, 2), (4, 8, 8, 16)).eval()
    whole.load_state_dict(torch.load(weights[name]), strict=False)
    torch.testing.assert_close(frames, whole(pixels.movedim(-1, 1)).mean((3, 4)).mT)


def test_full_size_r2plus1d_has_the_keys_of_the_ig65m_checkpoint():
    with torch.device("meta"):
        network = r2plus1d.network()
        network.fc = torch.nn.Linear(512, 487)
    assert len(network.state_dict()) == 416
    assert sum(weight.numel() for weight in network.parameters()) == 63_741_806
    assert [network[stage][0].conv2[0][0].out_channels for stage in (2, 3, 4)] == [288, 576, 1152]
    assert {module.eps for module in network.modules() if hasattr(module, "eps")} == {1e-3}


def test_full_size_uniformer_has_its_authors_layout():
    with torch.device("meta"):
        network = uniformer.network()
        network.head = torch.nn.Linear(512, 400)
    state = network.state_dict()
    assert round(sum(weight.numel() for weight in network.parameters()) / 1e6, 1) == 21.4
    assert state["patch_embed1.proj.weight"].shape == (64, 3, 3, 4, 4)
    assert state["blocks2.3.attn.weight"].shape == (128, 1, 5, 5, 5)
    assert state["blocks3.7.attn.qkv.weight"].shape == (960, 320)
    assert state["blocks4.2.mlp.fc1.weight"].shape == (2048, 512)


@pytest.mark.parametrize(("name", "source"), FAMILIES)
def test_each_structure_trains_saves_and_reloads(weights, videos, tmp_path, name, source):
    few = dict(islice(videos.items(), 4))
    names = list(few)
    for structure in ("addition", "res-cross", "res-prompt", "adapt"):
        changes = {
            "pca.backbone.name": name,
            "pca.backbone.model": weights[source],
            "pca.backbone.frames": FRAMES,
            "pca.backbone.trained_blocks": 2,
            "pca.adapter.blocks": 3,
            "pca.adapter.structure": structure,
            "pca.training.views": 0,
            "pca.training.batch_size": 2,
        }
        loader = informed_loader(tiny_params(weights, changes), tmp_path, few)
        job = Job.of("test", loader, labelled(in_turn(few)))
        trainer = Trainer(job, job.first_head())
        before = trainer.network.trained_weights()
        trainer.run_epoch(1)
        after = trainer.network.trained_weights()
        moved = [key for key in before if not torch.equal(before[key], after[key])]
        still = {key for key in before.keys() - moved if not key.endswith(("centre", "spread", "scale"))}
        # After CLIP's last attention only the class token is read, and this module feeds only the patches.
        unread = "backbone.blocks.3.before_mlp." if (name, source) == ("clip-3d", "clip") else ()
        assert not [key for key in still if not key.startswith(unread)]
        assert sum(key.endswith("read_knowledge.weight") for key in moved) == 4
        assert {key.split(".")[0] for key in after} == {"backbone", "visual", "text", "head"}

        safetensors.torch.save_file(after, tmp_path / "saved.safetensors")
        reloaded = loader.restore(read_checkpoint(tmp_path / "saved.safetensors"), "saved")
        alone = loader.logits(reloaded, names)
        assert torch.equal(alone, loader.logits(trainer.network, names))
        torch.testing.assert_close(loader.logits(reloaded, names, together=4), alone, atol=2e-3, rtol=2e-3)
    maps = grad_cam(loader, reloaded, names[:1])
    assert maps.shape[:2] == (1, FRAMES) and maps.min() >= 0 and maps.max() <= 1


@pytest.mark.parametrize(
    ("name", "source", "changes", "error", "message"),
    [
        ("auto", "uniformer", {}, UsageError, "name must say"),
        ("uniformer", None, {}, UsageError, "needs a weights file"),
        ("uniformer", "r2plus1d", {}, VidlensError, "does not fit.*missing.*unexpected"),
        ("r2plus1d", "uniformer", {}, VidlensError, "does not fit.*missing.*unexpected"),
        ("clip-vit", "bert", {}, VidlensError, "not clip or siglip"),
        ("clip-vit", "clip", {"trained_blocks": 4}, UsageError, "only 4 blocks"),
    ],
)
def test_weights_that_do_not_fit_are_refused(weights, name, source, changes, error, message):
    with pytest.raises(error, match=message):
        load_backbone(BackboneParams(name=name, model=weights.get(source), **changes), FRAMES)


def test_timesformer_refuses_another_frame_count(weights):
    with pytest.raises(UsageError, match="takes 4"):
        load_backbone(BackboneParams(name="timesformer", model=weights["timesformer"]), 8)
