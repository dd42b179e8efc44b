"""The limits whose passing is an exceedance. `docs/grading.md` gives the sources."""

from typing import NamedTuple


class Limit(NamedTuple):
    trainer: float
    transport: float
    meaning: str


LIMITS = {
    "bank_deg": Limit(60, 45, "Bank to either side"),
    "pitch_up_deg": Limit(30, 25, "Nose above the horizon"),
    "pitch_down_deg": Limit(30, 10, "Nose below the horizon"),
    "high_load_g": Limit(3, 1.6, "Greatest load in the air"),
    "low_load_g": Limit(0, 0.4, "Least load in the air"),
    "overspeed_kt": Limit(200, 350, "Airspeed"),
    "sink_rate_fpm": Limit(1500, 1500, "Rate of descent near the ground"),
    "near_ground_ft": Limit(500, 1000, "The height below which that applies"),
    "hard_landing_g": Limit(1.8, 1.8, "Load at a touchdown"),
    "approach_gate_ft": Limit(300, 500, "The height from which an approach must be stable"),
    "approach_sink_rate_fpm": Limit(1000, 1000, "Rate of descent below the gate"),
    "approach_bank_deg": Limit(30, 15, "Bank below the gate"),
    "approach_excess_speed_kt": Limit(20, 20, "Airspeed below the gate, over that at 50 ft"),
}
