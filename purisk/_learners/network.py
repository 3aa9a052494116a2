"""A neural network trained by the algorithm of Kiryo, Niu, du Plessis and Sugiyama (2017)."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from purisk._data.checks import check_aligned, check_count, check_nonnegative
from purisk._data.encoding import Encoder, row_blocks
from purisk._data.jobs import Seed, progress, random_generator
from purisk._data.labels import read_true_classes
from purisk._data.problem import Problem
from purisk._data.tables import as_frame, like_columns
from purisk._data.types import Column, Floats, Ints, Sampling, Table
from purisk._learners.base import PULearner, score_in_blocks
from purisk._learners.perceptron import Adam, Perceptron
from purisk._learners.sampler import PUBatchSampler
from purisk._theory.calibration import intercept_for_prior
from purisk._theory.losses import get_loss
from purisk._theory.risk import kiryo_step
from purisk._theory.weights import inverse_propensity, population_weights, row_weights

# By then the risk has levelled off on ordinary tables, at the default learning rate.
_DEFAULT_STEPS = 1500
_DEFAULT_PENALTY = 10  # as for the linear learner, whose ridge also fades as tickets grow
_HISTORY = "unbiased", "nonnegative", "negative_part", "clamp_rate"


class PUMLPClassifier(PULearner):
    """A ReLU network trained on the PU risk by Kiryo's algorithm.

    A batch descends the unbiased risk, unless its negative part is below ``-beta``. Then the
    clamp fires, and the step raises that part. After training, the output is shifted so that the
    probabilities average the prior. The arithmetic is float32 if all of ``X`` is, else float64.

    Parameters
    ----------
    prior, sampling, pos_label
        As in :class:`PUClassifier`.
    nonnegative : bool
        Train on the nonnegative risk, or else on the unbiased one.
    loss : {"logistic", "sigmoid", "squared"}
        Only the logistic loss aims at probabilities. The sigmoid loss of the paper can collapse
        to one class when positives are rare.
    hidden_layer_sizes : sequence of int
        The width of each hidden layer.
    epochs : int, optional
        Passes over the unlabeled rows. By default, enough for 1,500 steps, and at least three.
    batch_size, positives_per_batch : int
        As in :class:`PUBatchSampler`.
    learning_rate : float
        Adam's step size.
    weight_decay : float, optional
        The L2 penalty. By default ``10 * prior / confirmed rows``.
    beta, gamma : float
        How far below zero the negative part may go, and the factor on the gradient past that.
    scale : bool
        Standardise the features. If False they are only centred, which suits pixels.
    random_state : int, optional
        The seed of the initial weights and the batches.

    Attributes
    ----------
    history_ : DataFrame
        By epoch, the means over batches of the ``unbiased`` risk, the ``nonnegative`` risk and
        the raw ``negative_part``, and the ``clamp_rate``: the share of batches in which the
        clamp fired. With `monitor`, also the ``test_error`` before the final shift.
    shift_ : float
        What was added to the network's output to calibrate it.

    Examples
    --------
    >>> X = [[0.0], [0.2], [0.4], [0.6], [3.0], [3.2], [3.4], [3.6]] * 10
    >>> s = [0, 0, 0, 0, 1, 0, 1, 0] * 10
    >>> PUMLPClassifier(prior=0.5).fit(X, s).predict([[0.3], [3.3]])
    array([0, 1])
    """

    _encoder: Encoder

    def __init__(
        self,
        prior: float,
        *,
        sampling: Sampling = "single",
        nonnegative: bool = True,
        loss: str = "logistic",
        hidden_layer_sizes: Sequence[int] = (64,),
        epochs: int | None = None,
        batch_size: int = 256,
        positives_per_batch: int | None = None,
        learning_rate: float = 0.002,
        weight_decay: float | None = None,
        beta: float = 0.0,
        gamma: float = 1.0,
        scale: bool = True,
        pos_label: Any = None,
        random_state: Seed = 0,
    ) -> None:
        self.prior = prior
        self.sampling = sampling
        self.nonnegative = nonnegative
        self.loss = loss
        self.hidden_layer_sizes = hidden_layer_sizes
        self.epochs = epochs
        self.batch_size = batch_size
        self.positives_per_batch = positives_per_batch
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.beta = beta
        self.gamma = gamma
        self.scale = scale
        self.pos_label = pos_label
        self.random_state = random_state

    def fit(
        self,
        X: Table,
        y: Column,
        groups: Column = None,
        *,
        propensity: Column = None,
        monitor: tuple[Table, Column] | None = None,
    ) -> Self:
        """Fit on confirmed and unlabeled rows.

        Parameters
        ----------
        X, y, groups, propensity
            As in :meth:`PUClassifier.fit`.
        monitor : (X, y), optional
            Rows with true classes, whose error is recorded after each epoch. They have no
            effect on training.
        """
        return self._read_and_fit(X, y, groups, propensity, monitor=monitor)

    def _fit(self, problem: Problem, prior: float, **options: Any) -> Floats:
        frame = as_frame(problem.X)
        single = set(frame.dtypes) == {np.dtype(np.float32)}
        self._encoder = Encoder(scale=self.scale, dtype=np.float32 if single else np.float64)
        features = np.ascontiguousarray(self._encoder.fit_transform(frame))
        test = None
        if monitor := options.get("monitor"):
            test_X, test_y = monitor
            check_aligned(monitor_X=test_X, monitor_y=test_y)
            test_X = like_columns(test_X, frame.columns)
            test = self._encoder.transform(test_X), read_true_classes("monitor", test_y)

        self.shift_ = 0.0
        self.history_ = self._train(features, problem, prior, test)
        scores = self._scores(features)
        if not np.isfinite(scores).all():
            raise ValueError("Training diverged. Lower learning_rate, or set scale=True.")
        population = population_weights(problem.s, problem.share)
        self.shift_ = intercept_for_prior(scores, population, prior)
        return scores + self.shift_

    def _train(
        self, features: Floats, problem: Problem, prior: float, test: tuple[Floats, Ints] | None
    ) -> pd.DataFrame:
        """Kiryo's algorithm, from new weights. Returns the history."""
        optimiser, sampler = self._set_up(features, problem, prior)
        epochs = max(_DEFAULT_STEPS // len(sampler), 3) if self.epochs is None else self.epochs
        beta, gamma = check_nonnegative("beta", self.beta), check_nonnegative("gamma", self.gamma)
        step = partial(kiryo_step, nonnegative=self.nonnegative, beta=beta, gamma=gamma)
        s, share, loss = problem.s, problem.share, get_loss(self.loss, trainable=True)
        stands_for = inverse_propensity(s, problem.propensity)

        history = []
        with progress("batches", check_count("epochs", epochs) * len(sampler)) as advance:
            for _ in range(epochs):
                records = []
                for batch in sampler.epoch():
                    own = None if stands_for is None else stands_for[batch]
                    weights = row_weights(s[batch], prior, share, own)
                    scores, inputs = self._network.forward(features.take(batch, axis=0))
                    terms, slope, fired = step(scores.astype(float), weights, loss)
                    optimiser.step(self._network.gradient(inputs, slope))
                    records.append((terms.unbiased, terms.nonnegative, terms.negative_part, fired))
                    advance()
                history.append(dict(zip(_HISTORY, np.mean(records, axis=0), strict=True)))
                if test:
                    history[-1]["test_error"] = np.mean((self._scores(test[0]) > 0) != test[1])
        return pd.DataFrame(history, pd.RangeIndex(1, epochs + 1, name="epoch"))

    def _set_up(
        self, features: Floats, problem: Problem, prior: float
    ) -> tuple[Adam, PUBatchSampler]:
        """Draw the network's first weights. Return its optimiser, and the source of its batches."""
        rng = random_generator(self.random_state)
        widths = [check_count("hidden_layer_sizes", w) for w in np.ravel(self.hidden_layer_sizes)]
        self._network = Perceptron([features.shape[1], *widths], features.dtype, rng)
        default = _DEFAULT_PENALTY * prior / problem.s.sum()
        decay = default if self.weight_decay is None else self.weight_decay
        optimiser = Adam(
            self._network.parameters,
            check_nonnegative("learning_rate", self.learning_rate, zero=False),
            check_nonnegative("weight_decay", decay),
        )
        sampler = PUBatchSampler(
            problem.s,
            self.batch_size,
            groups=problem.assets,
            positives_per_batch=self.positives_per_batch,
            random_state=int(rng.integers(2**32)),
        )
        return optimiser, sampler

    def _score_table(self, X: Table) -> Floats:
        return score_in_blocks(X, self._encoder, self._scores)

    def _scores(self, features: Floats) -> Floats:
        blocks = row_blocks(len(features), max(max(shape) for shape in self._network.shapes))
        scores = [self._network.forward(features[rows])[0] for rows in blocks]
        return np.concatenate(scores, dtype=float) + self.shift_
