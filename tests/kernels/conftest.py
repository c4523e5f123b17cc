import numpy as np
import pytest


@pytest.fixture(scope="session")
def grid():
    """A folded, noisy surface with holes, in perspective from two metres."""
    rng = np.random.default_rng(0)
    v, u = np.indices((130, 70))
    z = 2000 + 4 * np.sin(u / 6) * np.cos(v / 9) + 0.2 * u + rng.normal(0, 0.1, u.shape)
    z[(rng.random(u.shape) < 0.01) | (np.hypot(u - 30, v - 12) < 6)] = np.nan
    return np.stack([(u - 200) * z / 3400, (v + 50) * z / 3400, z], axis=-1).astype(np.float32)
