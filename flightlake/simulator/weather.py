"""Steady wind and gusts.

JSBSim's own turbulence is set in the air's terms, and the same air that shakes a Cessna barely
moves a jet. Here the roughness is asked for as the scatter of load that it should cause.

The sizes are set to match real light aircraft, which `benchmarks/chop.py` compares them with.
"""

import math

import numpy as np

from flightlake.numerics.air_data import FPS_PER_KT, GRAVITY_FPS2
from flightlake.simulator.aircraft import Aircraft
from flightlake.simulator.airframe import STEP_S, Airframe, derivatives
from flightlake.simulator.noise import endless_drift

# Horizontal gusts and thermals, as shares of the vertical gusts' speed.
_HORIZONTAL_SHARE, _SIDEWAYS_SHARE, _THERMAL_SHARE = 0.5, 0.55, 1.1


class Weather:
    def __init__(self, aircraft: Aircraft, runway_deg: float, rng: np.random.Generator) -> None:
        self._model = derivatives(aircraft)
        self._cruise_psf = aircraft.cruise_psf
        source = math.radians(runway_deg + rng.uniform(-35, 35))
        self._north, self._east = -math.cos(source), -math.sin(source)
        self._surface_fps = rng.uniform(0, 13) * FPS_PER_KT
        self._shear_fps_per_ft = rng.uniform(0, 2.5) * FPS_PER_KT / 1000
        roughest_g = 0.045 if aircraft.category == "transport" else 0.1
        self._chop_g = 0.004 if rng.random() < 0.15 else rng.uniform(0.01, roughest_g)
        self._chop_top_ft = rng.uniform(2500, 8000 if aircraft.piston else 15000)
        self._eddy_s, self._edge_s = rng.uniform(0.8, 2.0), rng.uniform(0.06, 0.2)
        self._gusts = zip(
            endless_drift(rng, 5.0, 0.5),
            endless_drift(rng, 5.0, 0.5),
            endless_drift(rng, self._eddy_s, self._edge_s),
            endless_drift(rng, 0.8, 0.2),
            endless_drift(rng, 6.0, 1.5),
            endless_drift(rng, 0.7, 0.15),
            endless_drift(rng, 20.0, 3.0),
            strict=True,
        )
        self._roughness_g = 0.0
        self.turbulence_g = 0.0  # a hazard raises this above the day's chop
        self.downdraft_fps = 0.0
        self.smooth_air = False  # set while a phugoid or a Dutch roll is flown
        self._shear_north_fps = self._shear_east_fps = 0.0
        gusty = rng.random() < 0.5
        self._surface_gust_fps = rng.uniform(1, 3) * FPS_PER_KT if gusty else 0.0

    def shear(self, tailwind_fps: float, heading_deg: float) -> None:
        """Add to the day's wind, along a heading."""
        self._shear_north_fps = tailwind_fps * math.cos(math.radians(heading_deg))
        self._shear_east_fps = tailwind_fps * math.sin(math.radians(heading_deg))

    def set_wind(self, airframe: Airframe) -> float:
        """Set this step's wind. Returns the rolling gust, as the aileron that would match it."""
        state = airframe.state
        north, east, down, sideways, thermal, rolling, patch = next(self._gusts)
        # Real chop comes in patches, so its hardest bumps exceed those of steady noise.
        chop_g = self._chop_g * math.exp(0.5 * math.tanh(0.55 * patch))
        if state.height_ft > self._chop_top_ft:
            chop_g *= 0.3
        if self.smooth_air:
            chop_g = min(chop_g, 0.008)
        self._roughness_g += (max(chop_g, self.turbulence_g) - self._roughness_g) * STEP_S / 1.5

        speed_fps = max(state.true_airspeed_fps, 60.0)
        pressure = max(state.dynamic_pressure_psf, 0.6 * self._cruise_psf)
        lift_slope = self._model.lift_slope * pressure
        # The aircraft heaves and pitches with a gust, so it feels only part of the gust.
        short_period_rps = math.sqrt(-self._model.pitch_stiffness * pressure)
        response_rps = GRAVITY_FPS2 * lift_slope / speed_fps + 0.7 * short_period_rps
        felt = ((1 + response_rps * self._eddy_s) * (1 + response_rps * self._edge_s)) ** -0.5
        gust_rad = self._roughness_g / (felt * lift_slope)
        gust_rad *= min(1.0, 0.2 + state.height_ft / 300)  # the ground damps the eddies
        gust_fps = gust_rad * speed_fps
        # Friction slows the wind in the lowest thousand feet.
        wind_fps = self._surface_fps * (1 + 0.5 * min(state.height_ft / 1000, 1.0))
        wind_fps += self._shear_fps_per_ft * state.height_ft
        # On a gusty day the wind comes and goes at circuit height.
        low = min(state.height_ft / 100, 1.0, max(2 - state.height_ft / 1200, 0.0))
        wind_fps += low * self._surface_gust_fps * (north * self._north + east * self._east)
        if state.height_ft < 20:
            # The models' aerodynamics blow up when a slow aircraft has the wind on its beam.
            shelter = min(state.ground_speed_fps / 60, 1.0)
            wind_fps, gust_fps = shelter * wind_fps, shelter * gust_fps
        # Short sideways gusts on the fin make an aircraft yaw in chop.
        heading_rad = math.radians(state.heading_deg)
        north = _HORIZONTAL_SHARE * north - _SIDEWAYS_SHARE * sideways * math.sin(heading_rad)
        east = _HORIZONTAL_SHARE * east + _SIDEWAYS_SHARE * sideways * math.cos(heading_rad)
        airframe.set_wind(
            wind_fps * self._north + gust_fps * north + self._shear_north_fps,
            wind_fps * self._east + gust_fps * east + self._shear_east_fps,
            gust_fps * (down + _THERMAL_SHARE * thermal) + self.downdraft_fps,
        )
        return 1.1 * self._roughness_g * rolling * self._aileron_per_rps(speed_fps)

    def _aileron_per_rps(self, speed_fps: float) -> float:
        """The aileron that rolls at one radian a second, capped for types that roll slowly."""
        return min(-self._model.roll_damping / self._model.aileron / speed_fps, 0.9)
