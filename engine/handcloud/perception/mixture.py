"""Where each joint may be: one Gaussian if it is seen, and ten if it is hidden."""

import math
from dataclasses import dataclass, replace

import numpy as np

from handcloud.jit import brief_kernel, kernel


@dataclass(frozen=True)
class Mixture:
    """For each joint, 11 round Gaussians. The first is the one for a visible joint."""

    weights: np.ndarray
    """(21, 11), summing to 1 for each joint. The first is the joint's visibility."""
    centres: np.ndarray
    """(21, 11, 3) metres, optical frame."""
    sigmas: np.ndarray
    """(21, 11) metres, one standard deviation an axis."""

    @property
    def visibility(self) -> np.ndarray:
        """(21,) the chance that each joint is seen."""
        return self.weights[:, 0].copy()

    def sample(self, count: int, rng: np.random.Generator, shared: float = 0.0) -> np.ndarray:
        """(count, 21, 3) metres, optical frame. Each joint picks its Gaussian on its own.

        All joints of a sample have the `shared` part of their variance, from 0 to 1, in common.
        """
        picks = rng.random((count, len(self.weights)))
        noise = rng.standard_normal((count, len(self.weights), 3))
        if shared:
            noise *= math.sqrt(1 - shared)
            noise += math.sqrt(shared) * rng.standard_normal((count, 1, 3))
        return _place(self.weights, self.centres, self.sigmas, picks, noise)

    def moved(self, shifts: np.ndarray) -> "Mixture":
        """The same with each joint's Gaussians shifted by (21, 3) metres."""
        return replace(self, centres=self.centres + shifts[:, None])

    def narrowed(self, shares: np.ndarray) -> "Mixture":
        """The same, drawn towards each joint's first Gaussian, to (21,) shares of its width."""
        first = self.centres[:, :1]
        centres = first + shares[:, None, None] * (self.centres - first)
        return Mixture(self.weights, centres, shares[:, None] * self.sigmas)

    def sigma_around(self, joints: np.ndarray) -> np.ndarray:
        """(21,) metres: the root mean square, for each axis, of a sample minus (21, 3) `joints`."""
        return _sigma_around(self.weights, self.centres, self.sigmas, joints)


@kernel
def _place(
    weights: np.ndarray,
    centres: np.ndarray,
    sigmas: np.ndarray,
    picks: np.ndarray,
    noise: np.ndarray,
) -> np.ndarray:
    """Samples from uniform `picks` and standard normal `noise`."""
    samples = np.empty_like(noise)
    for n, joint in np.ndindex(picks.shape):
        part, edge = 0, weights[joint, 0]
        while picks[n, joint] > edge and part < weights.shape[1] - 1:
            part += 1
            edge += weights[joint, part]
        for k in range(3):
            samples[n, joint, k] = (
                centres[joint, part, k] + sigmas[joint, part] * noise[n, joint, k]
            )
    return samples


@brief_kernel
def _sigma_around(
    weights: np.ndarray, centres: np.ndarray, sigmas: np.ndarray, joints: np.ndarray
) -> np.ndarray:
    variances = np.zeros(len(joints))
    for joint, part, k in np.ndindex(centres.shape):
        apart = centres[joint, part, k] - joints[joint, k]
        variances[joint] += weights[joint, part] * (sigmas[joint, part] ** 2 + apart**2) / 3
    return np.sqrt(variances)
