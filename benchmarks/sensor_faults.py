"""How often the sensor checks find a fault that is put into a real flight, and what they cost."""

import timing  # isort: skip

from collections import Counter
from dataclasses import replace

import numpy as np
from real_logs import read_flights

from flightlake.tasks.cleaning.sensors import check_sensors

PLACES = 5


def held(*names, value=None, seconds=600):
    def inject(channels, at):
        for name in names:
            channels[name][at : at + seconds] = channels[name][at] if value is None else value

    return inject


def shifted(name, by, seconds=10**6):
    def inject(channels, at):
        channels[name][at : at + seconds] += by

    return inject


def reversed_sign(name):
    def inject(channels, at):
        channels[name] *= -1

    return inject


def trapped_air(channels, at):
    static_hpa = 1013.25 * (1 - 6.875e-6 * channels["altitude_ft"][at:]) ** 5.256
    impact_hpa = (channels["airspeed_kt"][at] / 24.84) ** 2 + static_hpa[0] - static_hpa
    channels["airspeed_kt"][at:] = 24.84 * np.sqrt(np.maximum(impact_hpa, 0))


# Each fault, and a word of its warning.
FAULTS = {
    "attitude frozen for 10 min": (held("pitch_deg", "roll_deg"), "attitude"),
    "bank frozen for 10 min": (held("roll_deg"), "bank"),
    "airspeed 0 for 10 min": (held("airspeed_kt", value=0), "pitot"),
    "pitot and drain blocked": (trapped_air, "pitot"),
    "both speeds 0 for 3 s": (held("airspeed_kt", "ground_speed_kt", value=0, seconds=3), "leapt"),
    "position 0,0 for 10 min": (held("latitude_deg", "longitude_deg", value=0), "0,0"),
    "position 1 nm out for 10 s": (shifted("latitude_deg", 1 / 60, 10), "jumped"),
    "altimeter step of 70 ft": (shifted("altitude_ft", 70), "altimeter"),
    "altimeter step of 150 ft": (shifted("altitude_ft", -150), "altimeter"),
    "bank reversed": (reversed_sign("roll_deg"), "bank"),
    "pitch reversed": (reversed_sign("pitch_deg"), "pitch"),
    "vertical speed reversed": (reversed_sign("vertical_speed_fpm"), "vertical speed"),
}


def main():
    flights = read_flights("school/*.gz", "garmin/g1000-c172-*")
    rng, found = np.random.default_rng(0), Counter()
    seconds = timing.best_s(lambda: [check_sensors(flight.signals) for flight in flights])
    hours = sum(len(flight.signals) for flight in flights) / 3600
    print(f"{1000 * seconds / hours:.1f} ms a recorded hour")
    print(f"{sum(bool(flight.warnings) for flight in flights)} of {len(flights)} flights warned")

    for flight in flights:
        flying = np.flatnonzero(flight.airborne)
        for at in rng.choice(flying[flying < flying[-1] - 600], PLACES):
            for name, (inject, word) in FAULTS.items():
                channels = {n: values.copy() for n, values in flight.signals.channels.items()}
                inject(channels, at)
                _, faults = check_sensors(replace(flight.signals, channels=channels))
                found[name] += any(word in fault.message for fault in faults)
    for name in FAULTS:
        print(f"| {name} | {found[name]} of {len(flights) * PLACES} |")


if __name__ == "__main__":
    main()
