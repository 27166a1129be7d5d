"""Loaders with knowledge of the test's choosing."""

from vidlens.methods.pca.knowledge import write_knowledge, write_text_knowledge
from vidlens.methods.pca.loader import Loader


def informed_loader(params, folder, videos, enhanced=None, texts=None):
    """Percept is the frozen backbone, on `enhanced`."""
    texts = texts or {name: "wave " * (1 + number % 3) + name[0] for number, name in enumerate(videos)}
    enhanced = enhanced or videos
    task = Loader.plain(params, enhanced).frozen.for_percept(params.pca.adapter.blocks, None)
    rows = (item for _, [item] in task.run(list(enhanced.values()), [0], params.compute))
    write_knowledge(folder, {name: task.key(video) for name, video in enhanced.items()}, rows, "")
    write_text_knowledge(folder / "text", texts, params.text, params.compute)
    return Loader.plain(params, videos).informed(params.pca.adapter, folder, folder / "text")
