"""Forecasts on the real DASHlink flights, leaving one out at a time, and on simulated runaways."""

import timing  # isort: skip

import sys
from collections import defaultdict

import numpy as np
from real_logs import read_flights

from flightlake.lake.model_store import Pins
from flightlake.simulator import AIRCRAFT, RECORDERS, fly_sortie
from flightlake.tasks.analysis.denoise import denoise
from flightlake.tasks.analysis.features import window_features
from flightlake.tasks.analysis.forecast_inputs import DEFAULT_TARGET
from flightlake.tasks.analysis.forecasts import deviations, forecast
from flightlake.tasks.analysis.model_set import load_models
from flightlake.tasks.analysis.states import find_states
from flightlake.tasks.training import forecast as training
from flightlake.tasks.training.sorties import recorded_flight

METHODS = list(dict.fromkeys(["last_value", *(sys.argv[1:] or training.USUAL_METHODS)]))


def left_out(flights):
    """By method, each flight's forecasts from a model that has seen only the other flights."""
    made, choices = defaultdict(list), []
    for flight in flights:
        others = [each for each in flights if each is not flight]
        split = training.Split.of(others.__iter__, len(others), DEFAULT_TARGET, seed=0)
        chosen, _ = split.choose([each for each in METHODS if each in training.USUAL_METHODS], 0)
        for method in METHODS:
            model = chosen if method == chosen.method else split.fit(method, seed=0)
            model = training.with_limit(model, map(training.RoutineFlight, others))
            made[method].append(forecast(flight, model))
        made["as `train` chooses"].append(made[chosen.method][-1])
        choices.append(chosen.method)
    return made, choices


def runaway_elevators(sortie):
    """When each began: the surface moves along a straight line."""
    for hazard in sortie.hazards:
        elevator = sortie.signals.between(hazard.start_s + 0.1, hazard.start_s + 1.9)["elevator"]
        if np.ptp(elevator) > 0 and np.abs(np.diff(elevator, 2)).max() < 1e-9:
            yield hazard.start_s


def simulated(aircraft, seed, hazards):
    sortie = fly_sortie(aircraft, seed, figures=[], hazards=hazards)
    return recorded_flight(sortie, RECORDERS["qar"], seed), sortie


def as_routine(flight, category):
    """With its abnormal stretches excepted, as `train forecast` takes them from the lake."""
    windows = window_features(denoise(flight.signals), flight.airborne)
    states = find_states(flight, windows, category, load_models(Pins({}), None).states)
    abnormal = [(each["start_s"], each["end_s"]) for each in states if each["state"] == "abnormal"]
    return training.RoutineFlight(flight, abnormal)


def warning_times(aircraft):
    routine = [simulated(aircraft, seed, [])[0] for seed in range(8)]
    channels = training.usual_channels(routine, DEFAULT_TARGET)
    cases = training.sampled_cases(routine, channels)
    model = training.fit_forecaster("capsnet", channels, cases, cases, seed=0)
    model = training.with_limit(
        model, (as_routine(each, AIRCRAFT[aircraft].category) for each in routine)
    )
    delays = []
    for seed in range(100, 110):
        flight, sortie = simulated(aircraft, seed, ["runaway_control"] * 3)
        events = [each["time_s"] for each in deviations(forecast(flight, model))]
        delays += [
            min((t - start for t in events if t >= start), default=np.inf)
            for start in runaway_elevators(sortie)
        ]
    delays = np.array(delays)
    return (
        aircraft,
        len(delays),
        int((delays <= 5).sum()),
        int((delays <= 10).sum()),
        float(np.median(delays)),
    )


def report_real_flights():
    flights = read_flights("airline/6*.csv")
    (by_method, choices), rows, last_value = left_out(flights), [], None
    for method, made in by_method.items():
        scores = training.errors(
            *(
                np.concatenate([getattr(each, name) for each in made])
                for name in ("predicted", "actual")
            )
        )
        last_value = last_value or scores["MAE"]
        hours = sum(len(each.time_s) for each in made) / 3600
        rate = sum(len(deviations(each)) for each in made) / hours
        rows.append([method, *scores.values(), f"{1 - scores['MAE'] / last_value:.1%}", rate])
    timing.heading(f"Forecasts: {len(flights)} flights, {hours:.1f} airborne hours")
    print(f"Chosen without the flight left out: {', '.join(choices)}\n")
    timing.table(["method", *scores, "under the last value", "deviations an hour"], rows)


if __name__ == "__main__":
    report_real_flights()
    timing.heading("Simulated runaway elevators")
    timing.table(
        ["type", "runaways", "raised within 5 s", "within 10 s", "median delay, s"],
        map(warning_times, ("737", "c172p", "t6texan2")),
    )
