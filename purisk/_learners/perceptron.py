"""A ReLU network with one output, its gradient, and Adam, in NumPy.

scikit-learn's network takes no loss of ours, and PyTorch is only an extra.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from purisk._data.types import Floats

# How fast Adam's running mean and mean square forget: one minus Kingma and Ba's decay rates.
_MEAN_RATE, _SQUARE_RATE = 0.1, 0.001


class Perceptron:
    """All parameters live in one flat array, so that an optimiser step is a few array calls."""

    def __init__(self, sizes: Sequence[int], dtype: np.dtype, rng: np.random.Generator) -> None:
        self.shapes = [(n_in + 1, n_out) for n_in, n_out in pairwise([*sizes, 1])]
        self.parameters = np.concatenate(
            [rng.uniform(-1, 1, rows * n_out) / np.sqrt(rows) for rows, n_out in self.shapes]
        ).astype(dtype)

    def layers(self, flat: Floats) -> list[tuple[Floats, Floats]]:
        """Views of a flat array as each layer's weights and bias."""
        layers, start = [], 0
        for rows, n_out in self.shapes:
            block = flat[start : (start := start + rows * n_out)].reshape(rows, n_out)
            layers.append((block[:-1], block[-1]))
        return layers

    def forward(self, features: Floats) -> tuple[Floats, list[Floats]]:
        """The scores, and the input of each layer."""
        inputs = [features]
        *hidden, (weights, bias) = self.layers(self.parameters)
        for hidden_weights, hidden_bias in hidden:
            units = inputs[-1] @ hidden_weights
            units += hidden_bias
            units *= units > 0
            inputs.append(units)
        return inputs[-1] @ weights[:, 0] + bias, inputs

    def gradient(self, inputs: list[Floats], slope: Floats) -> Floats:
        """Carry the derivative by each score back to the parameters."""
        gradient = np.empty_like(self.parameters)
        layers, slots = self.layers(self.parameters), self.layers(gradient)
        delta = slope.astype(gradient.dtype)[:, None]
        ones = np.ones(len(delta), gradient.dtype)
        for depth in reversed(range(len(layers))):
            np.dot(inputs[depth].T, delta, out=slots[depth][0])
            np.dot(ones, delta, out=slots[depth][1])
            if depth:
                delta = np.dot(delta, layers[depth][0].T)
                delta *= inputs[depth] > 0
        return gradient


class Adam:
    """Kingma and Ba's optimiser, with an L2 weight decay."""

    def __init__(self, parameters: Floats, learning_rate: float, weight_decay: float) -> None:
        self.parameters = parameters
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.mean, self.square = np.zeros_like(parameters), np.zeros_like(parameters)
        self.n_steps = 0

    def step(self, gradient: Floats) -> None:
        self.n_steps += 1
        gradient = gradient + self.weight_decay * self.parameters
        self.mean += _MEAN_RATE * (gradient - self.mean)
        self.square += _SQUARE_RATE * (gradient * gradient - self.square)
        # Both started at zero, so each is divided by the weight that it has gathered so far.
        size = np.sqrt(self.square / (1 - (1 - _SQUARE_RATE) ** self.n_steps)) + 1e-8
        rate = self.learning_rate / (1 - (1 - _MEAN_RATE) ** self.n_steps)
        self.parameters -= rate * self.mean / size
        if self.n_steps % 16 == 0:
            # Decay drives unused weights into subnormal numbers, which processors handle slowly.
            for values in (self.parameters, self.mean):
                values[np.abs(values) < 1e-15] = 0
