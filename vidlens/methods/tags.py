"""Tags from their names: how far each text fits the best part of a video better than generic texts do."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from vidlens.errors import UsageError
from vidlens.features.clips import LOGIT_SCALE, Clips
from vidlens.learning.heads import TAGS
from vidlens.learning.tags import CHUNK
from vidlens.methods.background import BACKGROUND, is_background
from vidlens.prompts.texts import ClassTexts
from vidlens.store.scores import Scores

EVEN_TAG = 6.0  # logits above the generic texts at which a tag is as likely as not; see docs/accuracy.md
TAG_SCALE = 2.0  # logits of the texts to one of the answer; by hand


def tag_numbers(texts: ClassTexts) -> list[int]:
    """The classes may include the background, which is no tag."""
    if not (numbers := [number for number, name in enumerate(texts.classes) if not is_background(name)]):
        raise UsageError(f'"{BACKGROUND}" stands for no tag. Name at least one other class.')
    return numbers


def parts_of(clips: Clips, texts: ClassTexts, rows: Tensor) -> tuple[Tensor, Tensor]:
    """Logits and unit looks, (rows, parts, ...): the whole, halves and quarters. A span stays whole."""
    frames = torch.from_numpy(clips.features)[rows].float()
    lengths = sorted({max(1, frames.shape[1] // share) for share in (1, 2, 4)}, reverse=True)
    runs = [frames.unfold(1, length, max(1, length // 2)).mean(-1) for length in lengths]
    looks = normalize(torch.cat(runs, 1), dim=-1)
    spans = torch.tensor([clips.videos[row].span is not None for row in rows], dtype=torch.bool)
    looks[spans] = looks[spans, :1]
    return (LOGIT_SCALE * looks @ (texts.scoring - texts.background).T - EVEN_TAG) / TAG_SCALE, looks


def tag_logits(clips: Clips, texts: ClassTexts) -> Tensor:
    """(clips, classes)."""
    chunks = torch.arange(len(clips)).split(CHUNK)
    return torch.cat([parts_of(clips, texts, rows)[0].amax(1) for rows in chunks])


def decide_tags(clips: Clips, texts: ClassTexts, logits: Tensor, by_name: Tensor) -> Scores:
    """logits: (clips, classes). Those `by_name` are the baseline."""
    numbers = tag_numbers(texts)
    scores, baseline = (TAGS.probabilities(values[:, numbers]) for values in (logits, by_name))
    tags = [texts.classes[number] for number in numbers]
    return Scores(clips.names, tags, scores, baseline, TAGS.choose(scores), TAGS.choose(baseline))
