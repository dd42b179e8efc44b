import numpy as np
import pytest
import torch
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from weights import reloaded

from flightlake.models.maneuvers.autoencoder import Autoencoder
from flightlake.models.phases.cart import Tree
from flightlake.models.states.gp import MOST_POINTS, GaussianProcess
from flightlake.models.states.srbm import SparseRBMStack
from flightlake.models.states.srbm_gp import StateModel


@pytest.fixture
def rng():
    torch.manual_seed(0)
    return np.random.default_rng(0)


def test_the_tree_learns_a_rule_and_survives_saving(rng, tmp_path):
    rows = rng.normal(size=(3000, 3))
    classes = (rows[:, 0] > 0) + 2 * (rows[:, 2] > 0.5)
    tree = reloaded(Tree.tuned(rows[:2000], classes[:2000], np.arange(2000) // 100, 4, 0), tmp_path)
    assert (tree.probabilities(rows[2000:]).argmax(axis=1) == classes[2000:]).mean() > 0.99
    assert tree.version.startswith("model-")


def test_the_process_as_arrays_agrees_with_scikit_learn(rng):
    points, unseen = rng.normal(size=(120, 2)), rng.normal(size=(50, 2))
    positive = points[:, 0] * points[:, 1] + rng.normal(0, 0.3, 120) > 0
    ours = GaussianProcess.fit(points, positive, 0)
    kernel = ConstantKernel(ours.kernel[0]) * RBF(ours.kernel[1])
    theirs = GaussianProcessClassifier(kernel, optimizer=None).fit(points, positive)
    np.testing.assert_allclose(
        ours.probability(unseen), theirs.predict_proba(unseen)[:, 1], atol=0.02
    )


@pytest.mark.parametrize("spread", [0.1, 1, 30])
def test_the_process_loses_nothing_by_its_few_directions(rng, spread):
    points, unseen = spread * rng.normal(size=(200, 3)), 2 * spread * rng.normal(size=(300, 3))
    process = GaussianProcess.fit(points, np.sin(points[:, 0] / spread) > 0, 0)
    amplitude, scale = process.kernel
    similarity = amplitude * RBF(scale)(unseen, process.points)
    variance = amplitude - ((similarity @ process.whitener) ** 2).sum(axis=1)
    odds = similarity @ process.weights / np.sqrt(1 + np.pi * variance / 8)
    np.testing.assert_allclose(process.probability(unseen), 1 / (1 + np.exp(-odds)), atol=1e-7)


def test_the_process_bounds_its_training_set(rng):
    points = rng.normal(size=(5000, 1))
    positive = points[:, 0] + rng.normal(size=5000) > 0
    assert len(GaussianProcess.fit(points, positive, 0).points) == MOST_POINTS


def test_contrastive_divergence_learns_and_stays_sparse(rng):
    data = rng.normal(size=(1000, 2)) @ rng.normal(size=(2, 12))
    data /= data.std(axis=0)
    stack = SparseRBMStack([12, 30, 3])
    first_layer, _ = stack.pretrain(data)
    assert first_layer[-1] < 0.6 * first_layer[0]
    assert torch.sigmoid(stack.layers[0](torch.tensor(data).float())).mean() < 0.25


def test_the_state_model_learns_and_names_the_right_features(rng, tmp_path):
    abnormal, features = np.arange(1200) % 3 == 0, rng.normal(size=(1200, 6))
    features[abnormal, 4] += 5
    model = reloaded(StateModel.fit(features[:900], abnormal[:900], np.zeros(6), 0), tmp_path)
    assert ((model.probability(features[900:]) > 0.5) == abnormal[900:]).mean() > 0.96
    assert model.attribution(features[abnormal], np.eye(6, dtype=bool)).argmax() == 4


def test_the_autoencoder_keeps_what_differs_between_sequences(rng):
    hidden = np.sin(np.arange(24) / 4 + rng.uniform(0, 6, (512, 1)))
    autoencoder = Autoencoder(5, 1)
    sequences = hidden[..., None] * np.array([1, -1, 0.5, 0, 1])
    autoencoder.fit(sequences)
    assert abs(np.corrcoef(autoencoder.encode(sequences).ravel(), hidden.ravel())[0, 1]) > 0.95
