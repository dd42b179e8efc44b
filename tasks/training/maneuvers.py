"""Fitting the maneuver recogniser: standards, then the autoencoder and thresholds, then SDNN."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from flightlake.arrays import Floats, Ints
from flightlake.catalogue import CATALOGUE
from flightlake.labels import Label
from flightlake.models.autoencoder import Autoencoder
from flightlake.models.motion import MIRROR, WIDTH, Motion
from flightlake.models.networks import Device, pick_device
from flightlake.models.recogniser import Recogniser, sdnn_inputs
from flightlake.models.sdnn import MARGIN, Sdnn
from flightlake.models.uadtw import STEPS, Standard, Uadtw, limit_above, rough_candidates
from flightlake.spans import overlap, shared_s
from flightlake.tasks.training.examples import Example

_UNSURE = -1
_CUTS_PER_MANEUVER = 4
_MOST_OTHERS_PER_FLIGHT = 40

Flown = tuple[Motion, list[Label]]


def fit_maneuvers(
    examples: Sequence[Example], seed: int, latent: int = 3, epochs: int = 16, device: Device = None
) -> Recogniser:
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    flown = [(Motion(each.smooth, each.flight.airborne), each.maneuvers) for each in examples]
    seen = {label.label for _, labels in flown for label in labels}
    names = [name for name in CATALOGUE if name in seen]
    uadtw = _fit_search(flown, names, latent, rng, device)

    parts = [_segments(motion, labels, uadtw, rng) for motion, labels in flown]
    sequences, changes, classes, shifts = map(np.concatenate, zip(*parts, strict=True))
    sequences[rng.random(len(sequences)) < 0.5] *= MIRROR
    sdnn = Sdnn(len(names) + 1).to(pick_device(device))
    sdnn.fit(sdnn_inputs(uadtw, sequences, changes)[0], classes, shifts, epochs)
    return Recogniser(uadtw, sdnn)


def _spans(labels: Sequence[Label]) -> Floats:
    return np.array([label.span for label in labels]).reshape(-1, 2)


def _roughly(spans: Floats, spread: float | Floats, rng: np.random.Generator) -> Floats:
    """The spans with each end moved by up to `spread` of the duration."""
    return spans + rng.uniform(-1, 1, spans.shape) * spread * np.diff(spans)


def _fit_search(
    flown: Sequence[Flown], names: list[str], latent: int, rng: np.random.Generator, device: Device
) -> Uadtw:
    standards, offset = {}, {}
    for name in names:
        cuts = [(m, _spans([each for each in labels if each.label == name])) for m, labels in flown]
        exact = np.concatenate([motion.sequences(spans, STEPS) for motion, spans in cuts])
        offset[name] = np.concatenate([m.sequences(_roughly(s, 0.08, rng), STEPS) for m, s in cuts])
        durations = np.concatenate([np.diff(spans)[:, 0] for _, spans in cuts])
        standards[name] = Standard.fit(exact, durations, offset[name], int(rng.integers(2**31)))

    # As in the paper, the autoencoder learns from the prefilter's candidates, without labels.
    candidates = [
        motion.sequences(rng.permutation(spans)[:4], STEPS)
        for motion, _ in flown
        for spans in rough_candidates(motion, standards.values())
    ]
    autoencoder = Autoencoder(WIDTH, latent).to(pick_device(device))
    autoencoder.fit(np.concatenate(candidates))
    unlimited = Uadtw(standards, autoencoder)
    for n, name in enumerate(names):
        limit = limit_above(unlimited.match(offset[name]).distances[:, n])
        standards[name] = replace(standards[name], warped_limit=limit)
    return Uadtw(standards, autoencoder)


def _segments(
    motion: Motion, labels: list[Label], uadtw: Uadtw, rng: np.random.Generator
) -> tuple[Floats, Floats, Ints, Floats]:
    """One flight's training segments: what the search proposes, and each maneuver cut anew."""
    names = list(uadtw.standards)
    cuts = np.repeat(_spans(labels), _CUTS_PER_MANEUVER, axis=0)
    cuts = _roughly(cuts, rng.uniform(0.02, 0.25, (len(cuts), 1)), rng)
    spans = np.concatenate([uadtw.search(motion, names)[0], cuts])
    verdicts = [_truth(span, labels, names) for span in spans.tolist()]
    classes = np.array([each for each, _ in verdicts], int)
    shifts = np.array([each for _, each in verdicts]).reshape(-1, 2)
    others = rng.permutation(np.flatnonzero(classes == 0))[:_MOST_OTHERS_PER_FLIGHT]
    kept = np.append(np.flatnonzero(classes > 0), others)
    spans = spans[kept]
    return (
        motion.sequences(spans, STEPS, MARGIN),
        motion.changes(spans),
        classes[kept],
        shifts[kept],
    )


def _truth(span: tuple[float, float], labels: list[Label], names: list[str]) -> tuple[int, Floats]:
    """A span's class, 0 for other, and how far its ends lie from the maneuver's."""
    nowhere, duration = np.full(2, np.nan), span[1] - span[0]
    label = max(labels, key=lambda each: overlap(each.span, span), default=None)
    if label is None:
        return 0, nowhere
    matched, inside = overlap(label.span, span), shared_s(label.span, span) / duration
    # A turn can go round any number of times, so a full circle of it counts too.
    turn = CATALOGUE[label.label].turn and inside > 0.8
    if matched >= 0.55 or (turn and matched >= 0.4):
        shifts = (np.array(label.span) - span) / duration
        return names.index(label.label) + 1, _visible(shifts)
    return (_UNSURE if matched > 0.4 or turn else 0), nowhere


def _visible(shifts: Floats) -> Floats:
    """SDNN cannot point past the margin that it sees."""
    reach = (MARGIN - 0.5) / STEPS
    return np.clip(shifts, [-reach, -1], [1, reach])
