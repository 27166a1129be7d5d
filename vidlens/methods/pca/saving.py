"""A PCA model's parameters, made to hold in a folder that can be moved to another machine."""

import shutil
from pathlib import Path

from vidlens.features.blocks import BLOCKS, pin_blocks
from vidlens.learning.features import LOOKS
from vidlens.methods.pca.cues import cue_blocks
from vidlens.methods.saved import CARRIED, Facts, recorded
from vidlens.models.backbones import resolved
from vidlens.models.weights import pin
from vidlens.params import Params
from vidlens.params.override import override
from vidlens.params.sources import map_sources


def carried(params: Params, folder: Path) -> Facts:
    """Weights from a path are copied in. Those from a hub are named, the encoders' with their revision."""
    copies: dict[str, str] = {}

    def carry(source: str) -> str:
        if Path(source).exists() and source not in copies:
            copies[source] = f"{CARRIED}{len(copies)}/{Path(source).resolve().name}"
            (target := folder / copies[source]).parent.mkdir(parents=True, exist_ok=True)
            if Path(source).is_dir():
                shutil.copytree(source, target, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
            else:
                shutil.copy2(source, target)
        return copies.get(source, source)

    backbone, used = resolved(params.pca.backbone), {"enhance", "pca"}
    changes: dict[str, object] = {
        "pca.backbone.name": backbone.name,
        "pca.backbone.model": pin(str(backbone.model)),
    }
    if params.pca.adapter.uses_any and params.percept.mode == "encoder":
        changes["percept.blocks"] = blocks = cue_blocks(params)  # a block that is added later is not its own
        params = pin_blocks(params, [LOOKS, *blocks])
        used |= {section for name in (LOOKS, *blocks) if (section := BLOCKS[name].section)}
    if params.pca.adapter.uses("text"):
        changes["text.model"] = pin(params.text.model)
        used |= {"caption", "text"}
    params = map_sources(override(params, changes, "params.yaml"), carry, used)
    return recorded(params, [*used, "features", "percept", "caption", "text"])
