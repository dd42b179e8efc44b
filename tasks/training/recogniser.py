"""Fitting a recogniser: standards, then the autoencoder and thresholds, then SDNN."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch

from flightlake.labels import Label
from flightlake.models.maneuvers.autoencoder import Autoencoder
from flightlake.models.maneuvers.detection import spans_of
from flightlake.models.maneuvers.motion import WIDTH, Motion
from flightlake.models.maneuvers.recogniser import Recogniser, sdnn_inputs
from flightlake.models.maneuvers.rough_search import rough_candidates
from flightlake.models.maneuvers.sdnn import MARGIN, Sdnn
from flightlake.models.maneuvers.standard import STEPS, Standard, limit_above
from flightlake.models.maneuvers.uadtw import Uadtw
from flightlake.models.networks import Device, pick_device
from flightlake.numerics.arrays import Floats, Ints
from flightlake.numerics.spans import overlap, shared_s
from flightlake.reference.catalogue import SUSTAINED, TURNS

_UNSURE = -1


@dataclass(frozen=True)
class LabelledMotion:
    motion: Motion
    # All of the flight's maneuvers. Any name but those being fitted is an example of "other".
    labels: list[Label]
    # Further stretches that SDNN will be asked about.
    proposed: list[Label] = field(default_factory=list)


@dataclass(frozen=True)
class Recipe:
    latent: int = 3
    epochs: int = 10
    standards_per_class: int = 4
    # Jittered copies of each maneuver, and the most non-maneuver stretches taken from a flight.
    cuts: int = 2
    others: int = 60
    # The search's limits, as a multiple of the distance that nearly all examples fall within.
    room: float = 1.5
    self_selecting: bool = True


def fit_recogniser(
    labelled: Sequence[LabelledMotion],
    names: list[str],
    recipe: Recipe,
    seed: int,
    device: Device = None,
) -> Recogniser:
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    uadtw = fit_search(labelled, names, recipe, rng, device)
    recogniser = Recogniser(
        uadtw, Sdnn(len(names) + 1, recipe.self_selecting).to(pick_device(device))
    )
    searched = [
        uadtw.search(each.motion, set(names) - set(TURNS) if each.proposed else names)[0]
        for each in labelled
    ]
    # A search proposes far more ordinary flying than can be learned, so after a first round
    # SDNN is trained on hard negatives: what it still mistakes for a maneuver.
    for epochs, mining in ((recipe.epochs // 3, False), (recipe.epochs, True)):
        parts = []
        for each, spans in zip(labelled, searched, strict=True):
            hard_negatives = (
                spans_of(recogniser.classify(each.motion, spans, 0.02)) if mining else spans[:0]
            )
            found = np.concatenate([hard_negatives, rng.permutation(spans)])
            parts.append(_segments(each, names, found, recipe, rng))
        sequences, changes, classes, shifts = map(np.concatenate, zip(*parts, strict=True))
        sequences[rng.random(len(sequences)) < 0.5] *= labelled[0].motion.mirror
        recogniser.sdnn.fit(sdnn_inputs(uadtw, sequences, changes)[0], classes, shifts, epochs)
    return recogniser


def _jittered(spans: Floats, spread: float | Floats, rng: np.random.Generator) -> Floats:
    """The spans with each end moved by up to `spread` of the duration."""
    return spans + rng.uniform(-1, 1, spans.shape) * spread * np.diff(spans)


def fit_search(
    labelled: Sequence[LabelledMotion],
    names: list[str],
    recipe: Recipe,
    rng: np.random.Generator,
    device: Device,
) -> Uadtw:
    standards, jittered = {}, {}
    for name in names:
        cuts = [
            (f.motion, spans_of([each for each in f.labels if each.label == name]))
            for f in labelled
        ]
        exact = np.concatenate([motion.sequences(spans, STEPS) for motion, spans in cuts])
        jittered[name] = np.concatenate(
            [m.sequences(_jittered(s, 0.08, rng), STEPS) for m, s in cuts]
        )
        sequences = Standard.typical(exact, labelled[0].motion.mirror, recipe.standards_per_class)
        durations = np.concatenate([np.diff(spans)[:, 0] for _, spans in cuts])
        standards[name] = Standard.fit(sequences, durations, jittered[name], recipe.room)

    # As in the paper, the autoencoder learns from the prefilter's candidates, without labels.
    candidates = [
        each.motion.sequences(spans[:3], STEPS)
        for each in labelled[:: len(labelled) // 150 + 1]
        for spans in rough_candidates(each.motion, standards.values())
    ]
    autoencoder = Autoencoder(WIDTH, recipe.latent).to(pick_device(device))
    autoencoder.fit(np.concatenate(candidates))
    unlimited = Uadtw(standards, autoencoder)
    for n, name in enumerate(names):
        limit = limit_above(unlimited.match(jittered[name]).distances[:, n], recipe.room)
        standards[name] = replace(standards[name], warped_limit=limit)
    return Uadtw(standards, autoencoder)


def _segments(
    labelled: LabelledMotion,
    names: list[str],
    found: Floats,
    recipe: Recipe,
    rng: np.random.Generator,
) -> tuple[Floats, Floats, Ints, Floats]:
    """One flight's training segments: each label with jittered ends, and the first candidates."""
    cuts = np.repeat(spans_of(labelled.labels), recipe.cuts, axis=0)
    cuts = _jittered(cuts, rng.uniform(0.02, 0.25, (len(cuts), 1)), rng)
    given = np.concatenate([spans_of(labelled.proposed), cuts])
    spans = np.concatenate([given, found])
    targets = [_truth(span, labelled, names) for span in spans.tolist()]
    classes = np.array([each for each, _ in targets], int)
    shifts = np.array([each for _, each in targets]).reshape(-1, 2)

    kept = classes != _UNSURE
    of_found = classes[len(given) :]
    for kind, most in ((of_found == 0, recipe.others), (of_found > 0, 2 * len(labelled.labels))):
        kept[len(given) + np.flatnonzero(kind)[most:]] = False
    spans, motion = spans[kept], labelled.motion
    return (
        motion.sequences(spans, STEPS, MARGIN),
        motion.summary(spans),
        classes[kept],
        shifts[kept],
    )


def _truth(
    span: tuple[float, float], labelled: LabelledMotion, names: list[str]
) -> tuple[int, Floats]:
    """A span's class, 0 for other, and how far its ends lie from the maneuver's."""
    no_shifts, duration = np.full(2, np.nan), span[1] - span[0]
    near = [each for each in labelled.labels if each.start_s < span[1] and each.end_s > span[0]]
    ours = [each for each in near if each.label in names]
    if label := max(ours, key=lambda each: overlap(each.span, span), default=None):
        # Any part of a sideslip looks like the whole, so it counts, with shifts to the true ends.
        within = label.label == "sideslip" and shared_s(label.span, span) > 0.8 * duration
        if overlap(label.span, span) >= (0.25 if within else 0.55):
            # SDNN cannot shift an end past the margin that it sees.
            reach = (MARGIN - 0.5) / STEPS
            shifts = np.clip((np.array(label.span) - span) / duration, [-reach, -1], [1, reach])
            return names.index(label.label) + 1, shifts
        if within or overlap(label.span, span) > 0.4:
            return _UNSURE, no_shifts
    # A turn in a long exercise looks like any other, and is dropped later by the overlap.
    if any(each.span == tuple(span) for each in labelled.proposed) and any(
        each.label in SUSTAINED for each in near
    ):
        return _UNSURE, no_shifts
    return 0, no_shifts
