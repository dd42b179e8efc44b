import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from synthetic import circuit, dated, flight, positions, read_file

from flightlake.numerics import attitude
from flightlake.numerics.arrays import wrap
from flightlake.tasks.cleaning import clean

FRAME = circuit()
HEADING = FRAME.heading_deg.to_numpy()
PLACES = positions(FRAME, 47.95, -97.17)
RATES = attitude.body_rates(HEADING, FRAME.pitch_deg.to_numpy(), FRAME.roll_deg.to_numpy(), 1)
GYROS = dict(
    zip(
        ("roll_rate_dps", "pitch_rate_dps", "yaw_rate_dps"),
        (RATES + np.array([0, 0, 0.4])).T,
        strict=True,
    )
)


@pytest.mark.parametrize(
    ("more", "zero", "warning"),
    [(GYROS, 30, "not north"), (PLACES, 0, "track"), (GYROS | PLACES, 0, "track")],
)
def test_a_heading_is_derived(more, zero, warning):
    found = flight(FRAME.drop(columns="heading_deg").assign(**more))
    error = wrap(found.signals["heading_deg"] + zero - HEADING)[found.airborne]
    assert np.abs(error).max() < 3 and "heading_deg" in found.derived
    assert "true_heading_deg" not in found.signals
    assert any(warning in each for each in found.warnings)


def test_heading_steps_hold_through_the_vertical():
    rates = np.tile([3.0, 25.0, 1.0], (300, 1))
    turned = Rotation.from_rotvec(np.arange(300)[:, None] * rates / 10, degrees=True)
    heading, pitch, roll = turned.as_euler("ZYX", degrees=True).T
    assert pitch.max() > 80
    steps = attitude.heading_steps(pitch, roll, rates, 10)
    np.testing.assert_allclose(wrap(steps - np.diff(heading)), 0, atol=1e-6)


def test_true_heading_comes_from_magnetic_by_place_and_date():
    frame = dated(FRAME.rename(columns={"heading_deg": "Magnetic Heading (deg)"}).assign(**PLACES))
    signals = flight(frame).signals
    np.testing.assert_allclose(signals["heading_deg"], HEADING)
    # Garmin logs from this airport give 3.1° east a few years earlier, and it is falling.
    np.testing.assert_allclose(wrap(signals["true_heading_deg"] - HEADING), 2.5, atol=0.5)


def test_real_gyros_give_the_turns_that_the_bank_implies(recordings):
    (found,) = clean(read_file(recordings / "flight-test/citation-1.csv.gz"))
    air = {name: values[found.airborne] for name, values in found.signals.channels.items()}
    turning = wrap(air["heading_deg"][20:] - air["heading_deg"][:-20])
    implied = (np.tan(np.radians(air["roll_deg"])) / air["airspeed_kt"])[10:-10]
    assert np.corrcoef(turning, implied)[0, 1] > 0.9
