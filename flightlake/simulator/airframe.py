"""The only module that talks to JSBSim: load a model, move its controls, read its state."""

import math
import shutil
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import jsbsim

from flightlake.simulator.aircraft import Aircraft

RATE_HZ = 25
STEP_S = 1 / RATE_HZ


class State(NamedTuple):
    """The true motion at one instant, in JSBSim's units."""

    latitude_deg: float
    longitude_deg: float
    altitude_ft: float
    height_ft: float  # of the centre of gravity
    airspeed_kt: float
    true_airspeed_fps: float
    ground_speed_fps: float
    climb_fps: float
    pitch_deg: float
    roll_deg: float
    heading_deg: float
    normal_g: float
    lateral_g: float
    longitudinal_g: float
    roll_rate_rps: float
    pitch_rate_rps: float
    yaw_rate_rps: float
    alpha_rad: float
    sideslip_rad: float
    dynamic_pressure_psf: float
    on_ground: float
    flaps: float
    throttle1: float
    throttle2: float


_STATE_PROPERTIES = (
    "position/lat-geod-deg",
    "position/long-gc-deg",
    "position/h-sl-ft",
    "position/h-agl-ft",
    "velocities/vc-kts",
    "velocities/vt-fps",
    "velocities/vg-fps",
    "velocities/h-dot-fps",
    "attitude/theta-deg",
    "attitude/phi-deg",
    "attitude/psi-deg",
    "accelerations/Nz",
    "accelerations/Ny",
    "accelerations/Nx",
    "velocities/p-rad_sec",
    "velocities/q-rad_sec",
    "velocities/r-rad_sec",
    "aero/alpha-rad",
    "aero/beta-rad",
    "aero/qbar-psf",
    "gear/wow",
    "fcs/flap-cmd-norm",
    "fcs/throttle-cmd-norm[0]",
    "fcs/throttle-cmd-norm[1]",
)


@dataclass(frozen=True)
class Airfield:
    latitude_deg: float
    longitude_deg: float
    elevation_ft: float
    runway_deg: float


class Airframe:
    """One aircraft, standing on flat ground with its engines running."""

    def __init__(self, aircraft: Aircraft, airfield: Airfield, heading_deg: float) -> None:
        self._fdm = fdm = _load(aircraft.name)
        self._piston = aircraft.piston
        self._engines = range(fdm.get_propulsion().get_num_engines())
        find = fdm.get_property_manager().get_node

        def node(name: str) -> jsbsim.FGPropertyNode:
            found = find(name, True)
            assert found is not None
            return found

        # Looking a property up by name costs more than a step of the dynamics, so bind them once.
        self._readers = [node(name).get_double_value for name in _STATE_PROPERTIES]
        self._elevator, self._aileron, self._rudder = (
            node(f"fcs/{surface}-cmd-norm").set_double_value
            for surface in ("elevator", "aileron", "rudder")
        )
        self._throttles = [
            node(f"fcs/throttle-cmd-norm[{engine}]").set_double_value for engine in self._engines
        ]
        # An instructor fails an engine by holding its lever back.
        self.throttle_limits = [1.0 for _ in self._engines]
        self._north, self._east, self._down = (
            node(f"atmosphere/wind-{axis}-fps").set_double_value
            for axis in ("north", "east", "down")
        )
        self._substeps = 0
        self._steps = 0
        self._park(airfield, heading_deg)
        self.parked_height_ft = self.state.height_ft

    def _park(self, airfield: Airfield, heading_deg: float) -> None:
        fdm = self._fdm
        fdm["ic/lat-geod-deg"] = airfield.latitude_deg
        fdm["ic/long-gc-deg"] = airfield.longitude_deg
        fdm["ic/terrain-elevation-ft"] = airfield.elevation_ft
        fdm["ic/psi-true-deg"] = heading_deg
        fdm["ic/h-agl-ft"] = 20
        fdm.run_ic()
        fdm["ic/h-agl-ft"] = 20 - min(fdm[f"gear/unit[{leg}]/AGL-ft"] for leg in range(3))
        fdm.run_ic()
        fdm["propulsion/set-running"] = -1
        if self._piston:
            fdm["propulsion/magneto_cmd"] = 3
            for engine in self._engines:
                fdm[f"fcs/advance-cmd-norm[{engine}]"] = 1
            self._lean_mixture(airfield.elevation_ft)
        fdm["propulsion/fuel_freeze"] = 1  # some models carry fuel for half an hour only
        self.wheels(steering=0, brake=1)
        self.state = self._read()
        for _ in range(8 * RATE_HZ):
            self.step(0, 0, 0, 0)

    def _lean_mixture(self, altitude_ft: float) -> None:
        """In proportion to the air's pressure."""
        for engine in self._engines:
            self._fdm[f"fcs/mixture-cmd-norm[{engine}]"] = math.exp(-altitude_ft / 27_000)

    def _read(self) -> State:
        return State._make([read() for read in self._readers])

    def step(self, elevator: float, aileron: float, rudder: float, throttle: float) -> State:
        """Hold the controls for one control step."""
        self._elevator(elevator)
        self._aileron(aileron)
        self._rudder(rudder)
        for lever, limit in zip(self._throttles, self.throttle_limits, strict=True):
            lever(min(throttle, limit))
        if self._piston and self._steps % RATE_HZ == 0:
            self._fdm["propulsion/starter_cmd"] = 1  # some engines die at idle
            self._lean_mixture(self.state.altitude_ft)
        self._steps += 1
        # The undercarriage's springs need a finer step than the air does.
        substeps = 5 if self.state.height_ft < 30 else 2
        if substeps != self._substeps:
            self._substeps = substeps
            self._fdm.set_dt(STEP_S / substeps)
        for _ in range(substeps):
            self._fdm.run()
        self.state = self._read()
        return self.state

    def set_wind(self, north_fps: float, east_fps: float, down_fps: float) -> None:
        self._north(north_fps)
        self._east(east_fps)
        self._down(down_fps)

    def wheels(self, steering: float, brake: float) -> None:
        self._fdm["fcs/steer-cmd-norm"] = steering
        self._fdm["fcs/left-brake-cmd-norm"] = brake
        self._fdm["fcs/right-brake-cmd-norm"] = brake

    def configure(self, flaps: float, gear_down: bool) -> None:
        self._fdm["fcs/flap-cmd-norm"] = flaps
        self._fdm["gear/gear-cmd-norm"] = float(gear_down)

    def move_ground(self, elevation_ft: float) -> None:
        self._fdm["position/terrain-elevation-asl-ft"] = elevation_ft


@dataclass(frozen=True)
class Derivatives:
    """How a type responds, per psf of dynamic pressure. Accelerations are in rad/s²."""

    elevator: float
    aileron: float
    rudder: float
    pitch_stiffness: float  # per radian of angle of attack
    pitch_damping: float  # per rad/s, times the true airspeed in ft/s
    roll_damping: float
    lift_slope: float  # g per radian of angle of attack
    yaw_stiffness: float  # per radian of sideslip
    side_force: float  # g per radian of sideslip


@cache
def derivatives(aircraft: Aircraft) -> Derivatives:
    """Measure a model by finite differences in the cruise, so that no type needs its own gains."""
    fdm = _load(aircraft.name)
    fdm.set_trim_status(True)  # actuators move at once
    rest = {"ic/h-sl-ft": 3000.0, "ic/vc-kts": aircraft.cruise_kt, "ic/alpha-rad": 0.03}
    nudge = 0.1
    for name, value in rest.items():
        fdm[name] = value
    fdm.run_ic()
    fdm["propulsion/set-running"] = -1  # a stopped propeller would upset the pitching moment

    def response(cause: str, effect: str) -> float:
        readings = []
        for change in (-nudge / 2, nudge / 2, 0):
            for name, value in (rest | {cause: rest.get(cause, 0) + change}).items():
                fdm[name] = value
            fdm.run_ic()
            readings.append(fdm[effect] / fdm["aero/qbar-psf"])
        return (readings[1] - readings[0]) / nudge

    roll, pitch, yaw = (f"accelerations/{axis}dot-rad_sec2" for axis in "pqr")
    return Derivatives(
        elevator=response("fcs/elevator-cmd-norm", pitch),
        aileron=response("fcs/aileron-cmd-norm", roll),
        rudder=response("fcs/rudder-cmd-norm", yaw),
        pitch_stiffness=response("ic/alpha-rad", pitch),
        pitch_damping=response("ic/q-rad_sec", pitch) * fdm["velocities/vt-fps"],
        roll_damping=response("ic/p-rad_sec", roll) * fdm["velocities/vt-fps"],
        lift_slope=response("ic/alpha-rad", "forces/fwz-aero-lbs") / fdm["inertia/weight-lbs"],
        yaw_stiffness=response("ic/beta-rad", yaw),
        side_force=response("ic/beta-rad", "forces/fby-aero-lbs") / fdm["inertia/weight-lbs"],
    )


def _load(model: str) -> jsbsim.FGFDMExec:
    """Load a copy of a model without its <input> and <output>, which open sockets and files."""
    jsbsim.set_logger(jsbsim.FGLogger())  # the base class discards every message
    root = Path(jsbsim.__file__).parent  # Its own search looks only in the usual site-packages.
    fdm = jsbsim.FGFDMExec(str(root))
    fdm.set_debug_level(0)
    with tempfile.TemporaryDirectory() as folder:
        definition = (
            shutil.copytree(root / "aircraft" / model, Path(folder, model)) / f"{model}.xml"
        )
        tree = ElementTree.parse(definition)
        for element in (*tree.findall("input"), *tree.findall("output")):
            tree.getroot().remove(element)
        tree.write(definition)
        fdm.set_aircraft_path(folder)
        if not fdm.load_model(model):
            raise RuntimeError(f"JSBSim could not load its {model} model")
    return fdm
