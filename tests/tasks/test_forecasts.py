from dataclasses import replace

import numpy as np
import pytest
from synthetic import circuit, flight

from flightlake.formats import Source, decode
from flightlake.models.forecast.baselines import BoostedTrees
from flightlake.models.forecast.forecaster import METHODS, Forecaster
from flightlake.models.forecast.method import SECONDS, Cases, summaries
from flightlake.models.stored import Weights
from flightlake.profile import Profile
from flightlake.tasks.analysis.forecast_inputs import cases_of, causal_signals
from flightlake.tasks.analysis.forecasts import deviations, forecast
from flightlake.tasks.cleaning import clean
from flightlake.tasks.training import forecast as training

TARGET = "flight_path_deg"


def fitted(method, flights, target=TARGET):
    channels = training.usual_channels(flights, target)
    cases = training.sampled_cases(flights, channels)
    model = training.fit_forecaster(method, channels, cases, cases, seed=0)
    return training.with_limit(model, map(training.RoutineFlight, flights))


@pytest.fixture(scope="module")
def model():
    return fitted("capsnet", [flight(circuit(seed=n)) for n in range(1, 4)])


def test_the_angle_is_the_last_seconds_climb_over_true_airspeed():
    frame = circuit()
    frame.loc[150, "normal_g"] = None  # Another channel's gap must not hold the altitude.
    climb_fps, feet = frame.altitude_ft[150] - frame.altitude_ft[149], frame.altitude_ft[150]
    true_fps = frame.airspeed_kt[150] / (1 - 6.875e-6 * feet) ** 2.128 * 1.68781
    assert causal_signals(flight(frame))[TARGET][150] == pytest.approx(
        np.degrees(np.arcsin(climb_fps / true_fps))
    )


@pytest.mark.parametrize("rate_hz", [1, 4])
@pytest.mark.parametrize("gap", [False, True])
def test_later_samples_change_no_earlier_forecast(model, rate_hz, gap):
    frame = circuit(rate_hz)
    frame = frame[~frame.time_s.between(299, 300.5)] if gap else frame
    changed = frame.copy()
    # A step of 50 ft would count as an altimeter setting, which cleaning spreads backwards.
    later = ["altitude_ft", "pitch_deg", "airspeed_kt", "normal_g"]
    changed.loc[changed.time_s > 300, later] += [40, 4, 9, 0.2]
    before, after = (forecast(flight(each), model) for each in (frame, changed))
    # Lift-off is found from the whole flight, so the two may start a second apart.
    time_s, old, new = np.intersect1d(before.time_s, after.time_s, return_indices=True)
    earlier = np.count_nonzero(time_s <= 300)
    assert earlier > 200 and 300 in time_s
    old, new = before.predicted[old], after.predicted[new]
    np.testing.assert_array_equal(old[:earlier], new[:earlier])
    assert (old[earlier : earlier + 100] != new[earlier : earlier + 100]).any()


def test_a_dive_raises_a_deviation_and_a_routine_flight_none():
    model, frame = fitted("last_value", [flight(circuit(seed=n)) for n in range(1, 4)]), circuit()
    model = replace(model, limit=1.2 * model.limit)
    assert deviations(forecast(flight(frame), model)) == []
    frame["altitude_ft"] -= 6 * (frame.time_s - 320).clip(0, 9) ** 2
    assert 320 < deviations(forecast(flight(frame), model))[0]["time_s"] <= 325


def test_a_flight_without_the_models_channels_gets_no_forecast(model):
    assert forecast(flight(circuit().drop(columns="normal_g")), model) is None


def test_a_heading_is_forecast_through_north():
    found = flight(circuit())
    _, cases = cases_of(causal_signals(found), ["heading_deg", "roll_deg"])
    assert np.nanmax(np.abs(cases.change)) < 61


@pytest.mark.parametrize(
    "method", sorted(METHODS.keys() - {"last_value", "published_capsnet_1", "published_capsnet_5"})
)
def test_each_method_learns_a_plain_dependence_and_survives_saving(method, tmp_path):
    rng = np.random.default_rng(0)
    # One channel ramps up from zero, and the target follows it.
    slopes = rng.normal(size=(1200, 1, 5))
    ramps = slopes * np.linspace(0, 1, SECONDS)[:, None] + rng.normal(0, 0.02, (1200, SECONDS, 5))
    windows, actual = ramps.astype(np.float32), np.repeat(slopes[:, 0, 1:2], 4, axis=1)
    seen, unseen = Cases(windows[:900], actual[:900]), Cases(windows[900:], actual[900:])
    model = training.fit_forecaster(method, tuple("abcde"), seen, unseen, seed=0)
    (tmp_path / "forecast.safetensors").write_bytes(model.weights().to_bytes())
    loaded = Forecaster.load(Weights.load(tmp_path / "forecast.safetensors"))
    assert np.abs(loaded.predict(unseen.windows) - unseen.actual).mean() < 0.3


def test_boosted_trees_as_arrays_agree_with_scikit_learn():
    from sklearn.ensemble import HistGradientBoostingRegressor

    windows = np.random.default_rng(0).normal(size=(300, SECONDS, 1)).astype(np.float32)
    cases = Cases(windows, windows[:, -4:, 0] ** 2)
    ours = BoostedTrees().predict(BoostedTrees().fit(cases, cases, 0), windows)
    theirs = HistGradientBoostingRegressor(**BoostedTrees.SETTINGS, random_state=0).fit(
        summaries(windows), cases.change[:, 1]
    )
    np.testing.assert_allclose(
        ours[:, 1] - windows[:, -1, 0], theirs.predict(summaries(windows)), atol=1e-5
    )


@pytest.mark.parametrize(("count", "kept"), [(1, 0.5), (2, 0.5), (4, 0.25)])
def test_a_method_is_chosen_on_cases_that_it_was_not_fitted_to(count, kept):
    flights = [flight(circuit(rate_hz=1, seed=n)) for n in range(count)]
    split = training.Split.of(flights.__iter__, count, TARGET, seed=0)
    fitting, validation = ({*map(bytes, e.windows)} for e in (split.fitting, split.validation))
    assert not fitting & validation
    assert len(validation) / len(split.whole.windows) == pytest.approx(kept, abs=0.06)
    model, scores = split.choose(["last_value", "ridge"], seed=0)
    assert model.method == min(scores, key=lambda method: scores[method]["MAE"])


def test_errors_at_zero_and_negative_angles():
    found = training.errors(np.full((1, 4), -1.0), np.array([[0, -1, 1, -3.0]]))
    assert (found["MAE"], found["MAPE"]) == pytest.approx((1.25, 100 * (2 + 0 + 2 + 2 / 3) / 4))
    assert found["RMSLE"] == pytest.approx(np.log(2) * np.sqrt((1 + 0 + 4 + 1) / 4))


def test_the_capsnet_beats_the_last_value_on_a_real_flight_left_out(recordings):
    profile = Profile(rate_hz=1, category="transport")
    *others, unseen = (
        clean(decode(Source.read(each, profile)))[0]
        for each in sorted(recordings.glob("airline/6*.csv"))
    )
    ours, last = (forecast(unseen, fitted(method, others)) for method in ("capsnet", "last_value"))
    assert (
        training.errors(ours.predicted, ours.actual)["MAE"]
        < 0.88 * training.errors(last.predicted, last.actual)["MAE"]
    )
