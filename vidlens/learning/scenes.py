"""Finding the clips that show one scene, so that none is tested on its own near-duplicate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from torch import Tensor

SAME_SCENE = (0.92, 0.95, 0.98)  # mean cosines between a scene's clips, from the loosest; by hand
LINKED = 4096  # clips that are clustered, to bound the cost; any others join the scene of the nearest


class Scenes(NamedTuple):
    numbers: np.ndarray  # (clips,)
    # If most clips are of classes that show one scene, holding out scenes measures nothing. These are then
    # the groups to hold out: single clips, and those that were given. It flatters, but it is a check.
    fallback: np.ndarray | None = None


def find_scenes(
    looks: Tensor, labels: np.ndarray, groups: Sequence[str | None], identities: Sequence[str]
) -> Scenes:
    """Given groups are kept, and the clips without one are clustered by their looks.

    labels: (clips,) class numbers, or (clips, tags).
    """
    _, labels, sizes = np.unique(labels, axis=0, return_inverse=True, return_counts=True)
    numbers = np.unique([group or "" for group in groups], return_inverse=True)[1]
    if len(rows := np.flatnonzero([group is None for group in groups])) > 1:
        numbers[rows] = len(groups) + _clusters(looks[rows], labels[rows])
    own = [group or identity for group, identity in zip(groups, identities, strict=True)]
    has_one_scene = np.bincount(np.unique([labels, numbers], axis=1)[0], minlength=len(sizes)) == 1
    if sizes[has_one_scene & (sizes > 1)].sum() > len(labels) / 2 and len(set(own)) > len(set(numbers)):
        return Scenes(numbers, np.unique(own, return_inverse=True)[1])
    return Scenes(numbers)


def _clusters(looks: Tensor, labels: np.ndarray) -> np.ndarray:
    """If one holds most clips and several classes, as a fixed camera's does, a stricter cosine divides it."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    linked = looks[:: -(-len(looks) // LINKED)]
    tree = linkage(squareform((1 - linked @ linked.T).clamp_min(0).numpy(), checks=False), "average")
    nearest = np.arange(len(looks))
    if len(linked) < len(looks):
        nearest = np.concatenate([(part @ linked.T).argmax(1) for part in looks.split(LINKED)])
    for cosine in SAME_SCENE:
        clusters = fcluster(tree, 1 - cosine, "distance")[nearest]
        largest = clusters == np.bincount(clusters).argmax()
        if largest.mean() <= 0.5 or len(set(labels[largest])) == 1:
            return clusters
    return nearest
