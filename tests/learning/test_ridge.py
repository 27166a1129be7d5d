import numpy as np
import pytest
import torch

from vidlens.learning.ridge import PENALTY, SCENE_SHARE, Ridge


@pytest.mark.parametrize("count", [24, 120])
def test_both_forms_solve_the_stated_problem(count):
    """Classes of equal size, in scenes of three clips, so that every example weighs 1."""
    torch.manual_seed(0)
    blocks, shares = [torch.randn(count + 6, 12), torch.randn(count + 6, 20)], torch.tensor([[0.25, 0.75]])
    everyone, targets = torch.arange(count + 6), torch.randn(count + 6, 2)
    ridge = Ridge.of(blocks, everyone // 3 % 2, everyone // 3, shares)
    [solution] = ridge.solve(everyone[:count], targets, torch.ones(count + 6))
    assert ridge.is_dual == (count == 24)

    inputs = np.hstack([*blocks, np.ones((count + 6, 1))])
    errors = np.kron(np.eye(count // 3), SCENE_SHARE + (1 - SCENE_SHARE) * np.eye(3))
    weighted = np.linalg.solve(errors, inputs[:count]).T
    penalty = np.diag(np.repeat([PENALTY / 0.25, PENALTY / 0.75, 0], [12, 20, 1]))
    expected = np.linalg.solve(weighted @ inputs[:count] + penalty, weighted @ targets[:count].numpy())
    np.testing.assert_allclose(torch.cat([*ridge.weights(solution), solution[-1:]]), expected, atol=1e-3)
    np.testing.assert_allclose(
        ridge.predict(everyone[count:], solution), inputs[count:] @ expected, atol=1e-3
    )
