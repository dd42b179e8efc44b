"""Each shipped event fires on a flight built to have it, and not on its twin. No model runs."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from landings import approach
from synthetic import circuit, flight

from flightlake.labels import Label
from flightlake.profile import Profile
from flightlake.reference.rule_parsing import shipped_rules
from flightlake.tasks.analysis.approaches import measure_approaches
from flightlake.tasks.analysis.rules import evaluate_rules
from flightlake.tasks.context import Context

# A Cessna 172's speeds in both categories, and every other figure that a rule names.
FIGURES = {"like": "C172", "vmc_kt": 56, "vle_kt": 140, "mmo": 0.6, "max_manifold_inhg": 30}
FIGURES |= {"max_n1_pct": 104, "max_egt_degf": 1700}
QUIET = {
    **dict.fromkeys(("lateral_g", "localizer_fsd", "glideslope_fsd", "flaps_deg"), 0),
    **{f"{name}_warning": 0 for name in ("stall", "terrain", "windshear", "traffic", "master")},
    **{"gear_down": 1, "fuel_gal": 40, "volts": 28},
    **{"engine1_rpm": 2400, "engine2_rpm": 2400, "engine1_manifold_inhg": 25},
    **{"engine1_cht_degf": 380, "engine1_egt_degf": 1400, "engine1_fuel_flow_gph": 9},
    **{"engine1_oil_temp_degf": 190, "engine1_oil_pressure_psi": 65},
}
LIGHT, AIRLINER = "trainer", "transport"
# The circuit lifts off at 80 s, climbs 10 ft a second to 1,000 ft, descends from 400 s and lands
# at 520 s. Each case is the category, the seconds that are changed, and the values there.
IN_THE_CIRCUIT = {
    "fast_taxi": (LIGHT, 20, 30, {"ground_speed_kt": 33}),
    "fast_taxi_turn": (LIGHT, 20, 25, {"lateral_g": 0.45}),
    "rejected_takeoff": (LIGHT, 20, 30, {"ground_speed_kt": 50}),
    "takeoff_swerve": (LIGHT, 72, 76, {"lateral_g": -0.4}),
    "fast_rotation": (LIGHT, 78, 81, {"pitch_deg": (2, 30)}),
    "slow_liftoff": (LIGHT, 76, 84, {"airspeed_kt": 38}),
    "fast_liftoff": (AIRLINER, 76, 84, {"ground_speed_kt": 190}),
    "high_pitch_at_liftoff": (LIGHT, 76, 84, {"pitch_deg": 16}),
    "bank_at_liftoff": (AIRLINER, 79, 83, {"roll_deg": -8}),
    "height_loss_after_takeoff": (LIGHT, 110, 114, {"rough_height_ft": 180}),
    "steep_initial_climb": (LIGHT, 95, 100, {"pitch_deg": 22}),
    "slow_initial_climb": (LIGHT, 95, 100, {"airspeed_kt": 50}),
    "power_loss_after_takeoff": (LIGHT, 95, 105, {"engine1_rpm": 1000}),
    "asymmetric_takeoff_power": (LIGHT, 74, 84, {"engine2_rpm": 1800}),
    "bank": (LIGHT, 200, 205, {"roll_deg": 65}),
    "pitch_up": (LIGHT, 200, 205, {"pitch_deg": 33}),
    "pitch_down": (AIRLINER, 200, 205, {"pitch_deg": -12}),
    "high_load": (LIGHT, 200, 203, {"normal_g": 3.2}),
    "low_load": (LIGHT, 200, 203, {"normal_g": -0.2}),
    "high_load_with_flaps": (LIGHT, 200, 203, {"normal_g": 2.2, "flaps_deg": 10}),
    "high_lateral_load": (AIRLINER, 200, 204, {"lateral_g": 0.25}),
    "bank_below_100_ft": (LIGHT, 84, 88, {"roll_deg": 30}),
    "bank_below_500_ft": (LIGHT, 100, 105, {"roll_deg": 45}),
    "bank_below_1000_ft": (LIGHT, 150, 155, {"roll_deg": 55}),
    "steep_near_ground": (LIGHT, 480, 485, {"pitch_deg": -17}),
    "overspeed": (LIGHT, 200, 205, {"airspeed_kt": 165}),
    "mach_overspeed": (AIRLINER, 200, 205, {"airspeed_kt": 280, "altitude_ft": 30_000}),
    "fast_in_rough_air": (LIGHT, 200, 205, {"airspeed_kt": 140, "normal_g": 1.7}),
    "over_maneuvering_speed": (LIGHT, 200, 205, {"airspeed_kt": 120, "normal_g": 2.7}),
    "fast_near_ground": (LIGHT, 150, 160, {"airspeed_kt": 135}),
    "slow_near_ground": (LIGHT, 480, 485, {"airspeed_kt": 46}),
    "slow_turn_near_ground": (LIGHT, 450, 455, {"airspeed_kt": 52, "roll_deg": 30}),
    "below_least_control_speed": (LIGHT, 200, 205, {"airspeed_kt": 54, "engine2_rpm": 900}),
    "flap_overspeed": (LIGHT, 200, 205, {"airspeed_kt": 115, "flaps_deg": 10}),
    "full_flap_overspeed": (LIGHT, 200, 205, {"flaps_deg": 30}),
    "flaps_at_altitude": (AIRLINER, 200, 210, {"flaps_deg": 5, "altitude_ft": 21_000}),
    "gear_overspeed": (LIGHT, 200, 205, {"airspeed_kt": 145}),
    "steep_descent_rate": (LIGHT, 200, 215, {"vertical_speed_fpm": -4500}),
    "sink_rate": (LIGHT, 480, 485, {"vertical_speed_fpm": -1600}),
    "sink_rate_below_2000_ft": (
        AIRLINER,
        200,
        205,
        {"vertical_speed_fpm": -2600, "height_ft": 1500},
    ),
    "stall_below_floor": (LIGHT, 300, 305, {"rough_height_ft": 700}),
    "fast_at_50_ft": (LIGHT, 505, 518, {"airspeed_kt": 90}),
    "sink_at_50_ft": (LIGHT, 505, 518, {"vertical_speed_fpm": -1200}),
    "steep_approach": (LIGHT, 475, 495, {"ground_speed_kt": 20}),
    "localizer_deviation": (AIRLINER, 470, 480, {"localizer_fsd": -0.6}),
    "glideslope_deviation": (AIRLINER, 470, 480, {"glideslope_fsd": 0.8}),
    "late_gear": (AIRLINER, 400, 460, {"gear_down": 0}),
    "late_flaps": (AIRLINER, 490, 530, {"flaps_deg": 15}),
    "hard_landing": (LIGHT, 520, 520.5, {"normal_g": 1.9}),
    "bounced_landing": (AIRLINER, 523, 525, {"radio_altitude_ft": 6}),
    "side_load_at_touchdown": (LIGHT, 520, 521, {"lateral_g": 0.6}),
    "nose_low_landing": (LIGHT, 516, 524, {"pitch_deg": -4}),
    "high_pitch_at_touchdown": (AIRLINER, 519, 523, {"pitch_deg": 11}),
    "bank_at_touchdown": (AIRLINER, 519, 523, {"roll_deg": 7}),
    "fast_touchdown": (LIGHT, 516, 524, {"airspeed_kt": 85}),
    "hard_braking": (LIGHT, 522, 545, {"ground_speed_kt": (150, -60)}),
    "landing_swerve": (LIGHT, 532, 537, {"lateral_g": 0.45}),
    **{name: (AIRLINER, 200, 204, {name: 1}) for name in QUIET if name.endswith("_warning")},
    "low_fuel": (LIGHT, 300, 600, {"fuel_gal": 5}),
    "low_volts": (LIGHT, 200, 240, {"volts": 24}),
    "high_volts": (LIGHT, 200, 210, {"volts": 32}),
    "engine_overspeed": (LIGHT, 200, 210, {"engine2_rpm": 2800}),
    "overboost": (LIGHT, 200, 210, {"engine1_manifold_inhg": 32}),
    "fan_overspeed": (AIRLINER, 200, 205, {"engine1_n1_pct": 105}),
    "high_cht": (LIGHT, 200, 215, {"engine1_cht_degf": 480}),
    "high_egt": (AIRLINER, 200, 205, {"engine1_egt_degf": 1720}),
    "high_oil_temp": (LIGHT, 200, 215, {"engine1_oil_temp_degf": 250}),
    "low_oil_pressure": (LIGHT, 200, 215, {"engine1_oil_pressure_psi": 18}),
    "high_oil_pressure": (LIGHT, 200, 215, {"engine1_oil_pressure_psi": 120}),
    "engine_stopped": (LIGHT, 200, 215, {"engine2_rpm": 0}),
}
# A straight final from 1,200 ft to a listed runway, touching down at 200 s.
ON_FINAL = {
    "fast_at_1000_ft": (AIRLINER, 20, 50, {"airspeed_kt": 110}),
    "sink_at_1000_ft": (AIRLINER, 20, 50, {"vertical_speed_fpm": -1600}),
    "overshot_final": (LIGHT, 100, 120, {"track_deg": (90, 0), "longitude_deg": (-97.19, -97.178)}),
    "high_over_threshold": (AIRLINER, 175, 197, {"context_altitude_ft": 970}),
    "tailwind_landing": (LIGHT, 0, 300, {"wind_speed_kt": 12, "wind_direction_deg": 180}),
    "crosswind_landing": (LIGHT, 0, 300, {"wind_speed_kt": 22, "wind_direction_deg": 270}),
    "long_landing": (AIRLINER, 196, 204, {"latitude_deg": 47.948}),
    "little_runway_left": (LIGHT, 196, 204, {"latitude_deg": 47.9573}),
    "long_float": (AIRLINER, 184, 199, {"context_altitude_ft": 850, "height_ft": 5}),
}
IN_A_GO_AROUND = {
    "steep_go_around": (LIGHT, 200, 205, {"pitch_deg": 22}),
    "slow_go_around": (LIGHT, 200, 205, {"airspeed_kt": 43}),
}
CASES = {
    event: (base, *case)
    for base, cases in (
        ("circuit", IN_THE_CIRCUIT),
        ("full_stop", ON_FINAL),
        ("go_around", IN_A_GO_AROUND),
    )
    for event, case in cases.items()
}


@cache
def twin(base, category):
    flown = flight(circuit(rate_hz=8) if base == "circuit" else approach(base))
    types = {"TEST": FIGURES | {"category": category}}
    profile = Profile(type="TEST", types=types, intended_floor_ft=900)
    context = Context(flown, profile=profile)
    quiet = QUIET | ({"engine1_n1_pct": 90} if category == AIRLINER else {})
    channels = {name: np.full(len(flown.signals), float(each)) for name, each in quiet.items()}
    channels |= {"radio_altitude_ft": context.height_ft} if base == "circuit" else {}
    signals = replace(flown.signals, channels=flown.signals.channels | channels)
    return replace(flown, signals=signals), context, profile


def findings(flown, context, profile):
    approaches = measure_approaches(flown, context, profile).rows
    stalls = [Label(290, 320, "stall")] if flown.signals.end_s > 320 else []
    return evaluate_rules(flown, context, profile, stalls, approaches)


def changed(base, category, start_s, end_s, values):
    flown, context, profile = twin(base, category)
    signals = flown.signals
    part, channels = slice(signals.index(start_s), signals.index(end_s)), dict(signals.channels)
    for name, value in values.items():
        of_context = name.startswith("context_") or name.endswith("height_ft")
        name = name.removeprefix("context_")
        series = getattr(context, name).copy() if of_context else signals.first_of(name)
        series[part] = np.linspace(*np.broadcast_to(value, 2), part.stop - part.start)
        if of_context:
            context = context.replaced(**{name: series})
        else:
            channels[name] = series
    return replace(flown, signals=replace(signals, channels=channels)), context, profile


def test_the_library_is_whole():
    rules = shipped_rules()
    assert CASES.keys() == {rule.event for rule in rules.values() if rule.side}
    assert len(rules) >= 150 and len(CASES) >= 50
    assert [name for name, rule in rules.items() if rule.meaning.startswith(rule.signal)] == []
    assert [name for name, rule in rules.items() if not rule.unit] == ["mach_max"]


@pytest.mark.parametrize(("base", "category"), sorted({case[:2] for case in CASES.values()}))
def test_a_twin_has_no_event(base, category):
    assert findings(*twin(base, category)).events == []


@pytest.mark.parametrize("event", CASES)
def test_each_event_fires_on_a_flight_built_to_have_it(event):
    found = findings(*changed(*CASES[event]))
    (row,) = (each for each in found.events if each["event"] == event)
    assert row["severity"] in (1, 2, 3)
    assert event in found.checked and " was " in row["summary"]


def test_a_flight_too_long_to_keep_its_series_gives_the_same(monkeypatch):
    flown = changed(*CASES["bank"])
    kept = findings(*flown)
    monkeypatch.setattr("flightlake.tasks.analysis.rules.cache._MOST_BYTES", 0)
    again = findings(*flown)
    assert again.events == kept.events != [] and again.checked == kept.checked
    np.testing.assert_equal(again.measures, kept.measures)
