from dataclasses import replace

import pytest

from flightlake.labels import Label
from flightlake.lake.model_store import Pins
from flightlake.models.maneuvers.detection import Detection
from flightlake.reference.catalogue import MODES, SHAPES, TURNS
from flightlake.tasks.analysis.catalogued import resolved
from flightlake.tasks.analysis.features import window_features
from flightlake.tasks.analysis.maneuvers import Search, find_maneuvers
from flightlake.tasks.analysis.model_set import load_models
from flightlake.tasks.training.comparisons import three_patterns
from flightlake.tasks.training.maneuvers import calibrated
from flightlake.tasks.training.matching import DetectionCounts, detections_in
from flightlake.tasks.training.phases import fit_phases, score_phases
from flightlake.tasks.training.sorties import fly, for_scoring
from flightlake.tasks.training.window_labels import clear_windows


@pytest.fixture(scope="module")
def sorties():
    """Types left out of training, each at 10 Hz and then at 1 Hz."""
    return [example for spec in for_scoring(7, seed=11) for example in fly(spec)]


@pytest.fixture(scope="module")
def shipped():
    return load_models(Pins({}), None)


@pytest.mark.parametrize(("recorder", "least"), [(0, 0.97), (1, 0.95)])
def test_the_shipped_maneuvers_on_types_left_out(sorties, shipped, recorder, least):
    tally = DetectionCounts.of(sorties[recorder::2], shipped.maneuvers)
    assert tally.true.total() > 70 and len(tally.true) >= len(SHAPES)
    assert tally.weighted_f1() >= least


def test_each_method_works_by_itself(sorties, shipped):
    shapes = [replace(each, classes=frozenset(SHAPES)) for each in sorties[1::2]]
    scores = [
        DetectionCounts.of(shapes, shipped.maneuvers, each).weighted_f1()
        for each in ("sdnn", "lstm", "uadtw")
    ]
    assert min(scores[:2]) > 0.9 and scores[2] > 0.6


def test_the_shipped_phases_on_types_left_out(sorties, shipped):
    scores = score_phases(sorties, {"CART": shipped.phases})
    assert scores["CART"]["accuracy"] >= 0.97


def test_a_detection_carries_its_distance_and_attention(sorties, shipped):
    finds = [e for e in detections_in(sorties[2], shipped.maneuvers) if e.label not in MODES]
    finds = [each for each in finds if each.label in SHAPES]
    assert len(finds) > 5
    for find in finds:
        assert len(find.attention) == 38 and sum(find.attention) == pytest.approx(1, abs=1e-4)
        assert find.uadtw_distance >= 0 and 0 < find.confidence <= 1


def test_a_transport_is_searched_for_turns_unless_it_lists_more(sorties, shipped):
    def names(search):
        return {
            f.label
            for e in sorties[2:6:2]
            for f in find_maneuvers(e.flight, e.context, e.smooth, search, shipped.maneuvers)
        }

    assert names(Search("transport")) <= {*TURNS, "holding"}
    assert names(Search("transport", also=["loop"])) - {*TURNS, "holding"} == {"loop"}


def test_a_loop_is_not_also_its_halves_and_neighbours_both_stay():
    finds = [
        Detection(0, 12, "immelmann", 0.99),
        Detection(10, 22, "split_s", 0.99),
        Detection(0, 22, "loop", 0.97),
    ]
    finds += [Detection(21, 43, "loop", 0.9), Detection(5, 18, "hard_turn", 1)]
    assert [(each.label, each.start_s) for each in resolved(finds)] == [("loop", 0), ("loop", 21)]


def test_a_rules_confidence_is_its_precision_on_validation_flights(sorties, shipped):
    half_labelled = [replace(each, maneuvers=each.maneuvers[::2]) for each in sorties[1::2]]
    sure, unsure = (calibrated(shipped.maneuvers, each) for each in (sorties[1::2], half_labelled))
    assert unsure.rule_confidence("steep_turn") < 0.75 < sure.rule_confidence("steep_turn")
    assert unsure.calibrated(0.99) < 0.75 < sure.calibrated(0.99)


def test_users_labels_move_phases_without_forgetting(sorties, shipped):
    lessons = [replace(each, simulated=False) for each in sorties[1:6:2]]
    tree = fit_phases(lessons, 0, shipped.phases)
    assert score_phases(sorties[7::2], {"CART": tree})["CART"]["accuracy"] > 0.95


def test_a_whole_flights_label_marks_only_its_worst_part(sorties):
    example = next(each for each in sorties if each.hazards)
    whole = replace(example, hazards=[Label(0, example.smooth.end_s, "abnormal")], complete=False)
    windows = window_features(whole.smooth, whole.flight.airborne)
    calm, abnormal = clear_windows(whole, windows, aerobatics=False)
    assert not calm.any() and 0 < abnormal.mean() < 0.4


def test_the_scores_of_a_flight_with_one_of_each_mistake(sorties):
    labels = [Label(0, 10, "loop"), Label(20, 30, "loop"), Label(40, 50, "stall")]
    tally = DetectionCounts()
    tally.add(
        replace(sorties[0], maneuvers=labels),
        [Detection(1, 13, "loop"), Detection(20, 30, "stall"), Detection(70, 80, "loop")],
    )
    assert tally.by_class()["loop"] == {"precision": 0.5, "recall": 0.5, "F1": 0.5, "cases": 2}
    assert [list(row.values()) for row in tally.matrix().values()] == [
        [1, 1, 0],
        [0, 0, 1],
        [1, 0, 0],
    ]
    assert tally.overall()["mean end error, s"] == 2
    assert tally.overall()["false finds an hour"] == pytest.approx(2 / tally.hours)


def test_the_lstm_passes_its_papers_check():
    assert three_patterns(seed=0)["LSTM"]["accuracy"] > 0.98
