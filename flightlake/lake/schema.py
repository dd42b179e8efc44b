"""The lake's tables. Each column is declared here once, with its type and meaning."""

from dataclasses import dataclass, replace
from typing import Literal

from flightlake.channels import CHANNELS

FORMAT_VERSION = 2

# Only what Spark reads too: signed integers, and timestamps in microseconds.
Kind = Literal["text", "int", "float", "float32", "bool", "time"]


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    meaning: str


@dataclass(frozen=True)
class Table:
    name: str
    row: str
    # One file for the whole table, one for each month, or one for each flight.
    layout: Literal["whole", "month", "flight"]
    order: tuple[str, ...]
    columns: tuple[Column, ...]


# The series that each window is summarised over, and the summaries.
WINDOW_SERIES = {
    "normal_g": "load factor",
    "lateral_g": "sideways acceleration",
    "bank_deg": "bank to either side",
    "pitch_deg": "pitch",
    "roll_rate_dps": "roll rate",
    "pitch_rate_dps": "pitch rate",
    "flight_path_deg": "climb angle",
    "shear_ktps": "change of headwind a second on a steady heading",
}
WINDOW_STATISTICS = {
    "mean": "Mean",
    "variance": "Variance",
    "rms": "Root mean square",
    "peak": "Greatest departure from level flight",
    "arma_entropy": "ARMA entropy",
    "wavelet_entropy": "Wavelet singular entropy",
}
FEATURES = tuple(
    Column(f"{series}_{statistic}", "float32", f"{summary} of {meaning}")
    for series, meaning in WINDOW_SERIES.items()
    for statistic, summary in WINDOW_STATISTICS.items()
)

# The heights above the runway at which an approach is measured.
GATES_FT = (1000, 500, 300, 50)
_AT_GATES = tuple(
    Column(f"{figure}_{gate}_{unit}", "float", f"{meaning} at {gate:,} ft above the runway")
    for gate in GATES_FT
    for figure, unit, meaning in (
        ("speed", "kt", "Airspeed"),
        ("sink", "fpm", "Rate of descent"),
        ("glide_path", "deg", "Angle of descent over the ground"),
        ("offset", "ft", "Distance right of the centreline, if on final,"),
    )
)

_FLIGHT_ID = Column("flight_id", "text", "The flight")
_START = Column(
    "start_s", "float", "Where it starts, in seconds since the recording's first sample"
)
_END = Column("end_s", "float", "Where it ends")
_MODEL = Column("model_version", "text", "The model that made the row")
_PATH = Column("path", "text", "The file's absolute path or URL")
_FILE_HASH = Column("file_hash", "text", "The file's `hash` when it was read")
_FILE_PART = Column(
    "file_part",
    "text",
    "The Tacview object, track or power-up, in a file that holds several",
)
_FORMAT = Column("format", "text", "The format recognised")
_PROFILE_FROM = Column("profile_from", "text", "JSON: where its profile and layout were found")
_DECODER = Column("decoder_version", "int", "The decoder that read the file; 0 is release 0.1.0's")
_UTC_TIME = Column("utc_time", "time", "The instant at which it starts; null if undated")
_BY_START = ("flight_id", "start_s")

_TABLES = (
    Table("files", "each file seen", "whole", ("path",), (
        _PATH,
        _FORMAT,
        Column("status", "text",
               "`processed`, `ground_only`, `duplicate`, `ignored` or `rejected`"),
        Column("reason", "text", "Why, for any status but `processed`"),
        Column("size_bytes", "int", "Size"),
        Column("modified_time", "time", "Last modification"),
        Column("changed_time", "time",
               "Last change by the disk's own clock, which a copy that keeps dates also moves"),
        Column("hash", "text", "SHA-256 of the content"),
        Column("profile_hash", "text",
               "A digest of the profile that it was read with; null if it is to be read again"),
        _PROFILE_FROM,
        _DECODER,
        Column("left_out", "text", "The dates of its flights that a backfill's range left out"),
    )),
    Table("flights", "each flight", "month", ("flight_id",), (
        Column("flight_id", "text", "Made from the content, and kept when the file is read again"),
        _PATH,
        _FILE_HASH,
        _FILE_PART,
        _FORMAT,
        Column("fleet", "text", "From the profile, or else the airframe that the file names"),
        Column("category", "text", "`trainer`, `transport` or `helicopter`"),
        Column("aircraft_type", "text", "ICAO designator, such as `C172`; null if unknown"),
        Column("airframe", "text", "The make and model as the file names them"),
        Column("aircraft", "text", "Registration, or else the recorder's serial number"),
        Column("departure", "text", "The airport where it began; null if unlisted, or in the air"),
        Column("arrival", "text", "The airport where it ended; null if unlisted, or in the air"),
        Column("start_time", "time", "The instant of `start_s`"),
        Column("takeoff_time", "time", "The instant of `takeoff_s`"),
        _START,
        _END,
        Column("takeoff_s", "float", "First lift-off; null if the recording starts in the air"),
        Column("landing_s", "float", "Last touchdown; null if the recording ends in the air"),
        Column("airborne_s", "float", "Time in the air"),
        Column("landings", "int", "Touchdowns, touch-and-goes included"),
        Column("rate_hz", "float", "Rows a second in `signals`"),
        Column("checks", "text",
               "Which could run, between commas: `phases`, `maneuvers`, `states`, `forecasts`, "
               "and each kind of alert by its `event`"),
        Column("models", "text", "The model versions that analysed it"),
        Column("profile", "text", "JSON: the profile's settings, where not the defaults"),
        _PROFILE_FROM,
        _DECODER,
        Column("analysis_version", "int", "The analysis that made its other rows"),
        Column("derived", "text", "Channels that were worked out, not recorded"),
        Column("repairs", "text", "JSON: how many repairs of each kind the whole file needed"),
        Column("continued_in", "text",
               "JSON: the further files of a log that was split in the air, by path and hash"),
        Column("covered_s", "text", "JSON: the recorded stretches from lift-off to touchdown"),
        Column("recorded_values", "int",
               "Samples of motion and controls, plus one for each further channel; the fuller "
               "copy is kept"),
        Column("fingerprint", "text", "A digest of the samples alone"),
        Column("blocks", "text",
               "Without an aircraft or a date: a digest of each half minute, to know a cut copy"),
        Column("warnings", "text", "What to know about its data, a sentence a line; null if none"),
        Column("pilot", "text", "From the profile's roster"),
        Column("roster_entry", "text", "JSON: aircraft, date and start in its file's roster row"),
        Column("date_only", "bool",
               "The roster gave its date and no time, so its times count from 00:00 UTC"),
        Column("ingested_time", "time",
               "When it, or a copy that it replaced, first entered the lake; null if that was "
               "under release 0.1.0"),
        Column("bounds", "text",
               "JSON: the times, latitudes and longitudes between which it flew; null if it is "
               "not assessable for `proximity`"),
        Column("trace", "text",
               "JSON: a few samples by UTC instant, to tell two flights that share an aircraft"),
    )),
    Table("duplicates", "each copy of a flight set aside", "whole", ("path", "flight_id"), (
        Column("flight_id", "text", "The copy's own id, which `Lake.signals` still accepts"),
        _PATH,
        _FILE_HASH,
        _FILE_PART,
        _START,
        _END,
        Column("kept_flight_id", "text", "The flight that stands for it"),
    )),
    Table("phases", "each stretch of one phase", "month", _BY_START, (
        _FLIGHT_ID,
        Column("phase", "text",
               "`ground`, `takeoff_roll`, `climb`, `level`, `turn`, `descent`, `landing` "
               "or `not_assessable`"),
        _START,
        _END,
        _MODEL,
    )),
    Table("maneuvers", "each maneuver", "month", _BY_START, (
        _FLIGHT_ID,
        Column("maneuver", "text", "Its name in the catalogue"),
        _START,
        _END,
        Column("direction", "text", "`left` or `right`, where it has a side"),
        Column("confidence", "float", "The chance that it is right; 1 for a user's own label"),
        Column("uadtw_distance", "float", "Mean warped cost against the nearest standard sequence"),
        Column("attention", "text",
               "JSON: SDNN's weight on 36 equal moments from a quarter of the duration before the "
               "start to a quarter after the end, then on its other two inputs"),
        Column("entry_altitude_ft", "float", "Altitude at `start_s`"),
        Column("exit_altitude_ft", "float", "Altitude at `end_s`"),
        Column("entry_airspeed_kt", "float", "Airspeed at `start_s`"),
        Column("exit_airspeed_kt", "float", "Airspeed at `end_s`"),
        Column("entry_heading_deg", "float", "Heading at `start_s`"),
        Column("exit_heading_deg", "float", "Heading at `end_s`"),
        Column("altitude_change_ft", "float", "Exit altitude less entry altitude"),
        Column("airspeed_change_kt", "float", "Exit airspeed less entry airspeed"),
        Column("altitude_deviation_ft", "float",
               "Greatest departure, up or down, from the entry altitude; in a long exercise, "
               "from the altitude being held"),
        Column("airspeed_deviation_kt", "float", "The same for airspeed"),
        Column("heading_deviation_deg", "float", "The same for heading, up to any stall break"),
        Column("height_loss_ft", "float", "Greatest fall from an earlier high point"),
        Column("heading_turned_deg", "float",
               "From start to end, to either side; through the vertical, the shorter way round"),
        Column("roll_out_error_deg", "float",
               "How far past its proper heading the wings came level; negative if short of it"),
        Column("mean_bank_deg", "float", "Mean bank to either side, without roll-in and roll-out"),
        Column("peak_bank_deg", "float", "Greatest bank to either side"),
        Column("peak_normal_g", "float", "Greatest load"),
        Column("least_normal_g", "float", "Least load"),
        Column("period_s", "float", "For a phugoid or a Dutch roll: the time from peak to peak"),
        Column("damping_ratio", "float", "How fast its swings die away; negative if they grow"),
        Column("grade", "text", "`within` its standard, `outside` it, or `not_assessable`"),
        Column("missed", "text", "The tolerances that it missed, between commas"),
        Column("missed_detail", "text",
               "Which way and when each was missed, as in `altitude 140 ft low at 221 s`"),
        Column("variant", "text",
               "Its kind, such as `power_on` or `s_turns`; for a turn, what it was part of"),
        Column("height_ft", "float", "Height above the ground at `start_s`, where it is known"),
        Column("least_height_ft", "float", "Least height above the ground"),
        Column("decision_id", "text", "The user's decision that it stands by; null if none"),
        _MODEL,
    )),
    Table("states", "each airborne stretch of one state", "month", _BY_START, (
        _FLIGHT_ID,
        Column("state", "text", "`normal`, `abnormal` or `not_assessable`"),
        _START,
        _END,
        Column("probability", "float", "Mean probability over the stretch that it is abnormal"),
        Column("during_maneuver", "text", "The maneuvers that an abnormal stretch overlaps"),
        Column("alert", "bool", "Abnormal, and not an intended maneuver flown above the floor"),
        Column("channels", "text", "The channels that drove an abnormal verdict, strongest first"),
        Column("kind", "text",
               "What an abnormal stretch was: `upset`, `roll_oscillation`, `pitch_oscillation`, "
               "`wind_shear`, `turbulence`, `unusual_attitude`, `sudden_load`, `sideslip`, or "
               "`labelled` for one that only resembles what a user labelled"),
        Column("size", "float", "How large it was, by the measure of its kind"),
        Column("unit", "text", "The unit of `size`: `deg`, `g` or `kt`"),
        Column("summary", "text", "Its kind and size in words: turbulence, 0.4 to 1.7 g for 40 s"),
        _MODEL,
    )),
    Table("events", "each take-off, touchdown and go-around, and everything that can be an alert",
          "month", ("flight_id", "time_s"), (
        _FLIGHT_ID,
        Column("event", "text",
               "`takeoff`, `touchdown`, `go_around`, `unstable_approach`, `abnormal_state`, "
               "`forecast_deviation`, `proximity`, or the name that a rule gives its events"),
        Column("time_s", "float", "When it starts, in seconds since the recording's first sample"),
        Column("value", "float",
               "The worst value reached; for a take-off or touchdown the airspeed, and for a "
               "go-around the least height"),
        Column("end_s", "float", "Where it ends; null for a take-off, touchdown or go-around"),
        Column("threshold", "float", "The first threshold that it passed, where it has one"),
        Column("limit_name", "text", "The limit or the type's figure that gives that threshold"),
        Column("during_maneuver", "text", "The maneuvers that it overlaps"),
        Column("alert", "bool", "It has a `severity`, and was neither intended nor dismissed"),
        Column("event_id", "text",
               "Made from the flight, the event and its second, so a backfill gives the same"),
        Column("occurrence_id", "text",
               "The `event_id` of the worst of the events that happened together, such as an "
               "upset's bank, pitch and load; count alerts by it"),
        Column("severity", "int", "1 to 3, the worst; null for a take-off, touchdown or go-around"),
        Column("unit", "text", "Of `value` and `threshold`"),
        Column("summary", "text", "What happened, in a sentence"),
        Column("flight_phase", "text", "The phase at `time_s`"),
        Column("height_ft", "float", "Height above the ground at `time_s`, where it is known"),
        Column("latitude_deg", "float", "Latitude at `time_s`"),
        Column("longitude_deg", "float", "Longitude at `time_s`"),
        Column("other_flight_id", "text", "For `proximity`: the flight that came close"),
        Column("dismissed", "bool", "A user has said that it needs no attention"),
        Column("note", "text", "The latest note that a user has made on it"),
        _MODEL,
    )),
    Table("measures", "each stretch that a rule measured", "month", _BY_START, (
        _FLIGHT_ID,
        Column("measure", "text", "The rule's name"),
        _START,
        _END,
        Column("value", "float", "What the rule took from its signal over the stretch"),
        Column("unit", "text", "Of `value`"),
    )),
    Table("approaches", "each approach to a runway", "month", ("flight_id", "time_s"), (
        _FLIGHT_ID,
        Column("time_s", "float", "The touchdown, or the lowest point of a go-around"),
        Column("descent_start_s", "float", "Where its last descent began"),
        Column("airport", "text", "Its identifier, such as `KGFK`; null if it is not listed"),
        Column("runway", "text", "Such as `35L`; null if it is not listed"),
        Column("outcome", "text", "`full_stop`, `stop_and_go`, `touch_and_go` or `go_around`; "
               "null if a slow track cannot tell the last two apart"),
        Column("stable", "bool",
               "Whether it kept its limits from the gate to the flare; null if not assessable"),
        Column("unstable_reasons", "text",
               "`fast`, `slow`, `sink_rate` or `bank`, between commas and the worst first"),
        Column("not_assessed", "text",
               "Those of the same four that could not be judged, or `height`, `gate` or `limits`"),
        *_AT_GATES,
        Column("offset_resolution_ft", "float", "What the offsets are rounded to"),
        Column("threshold_height_ft", "float", "Height over the landing threshold"),
        Column("threshold_speed_kt", "float", "Airspeed there"),
        Column("least_height_ft", "float", "For a go-around: the least height above the runway"),
        Column("touchdown_distance_ft", "float", "Past the threshold, to the nearest 100 ft"),
        Column("runway_remaining_ft", "float", "Ahead at touchdown, to the nearest 100 ft"),
        Column("touchdown_speed_kt", "float", "Airspeed at touchdown"),
        Column("touchdown_sink_fpm", "float", "Mean rate of descent over the last 2 s"),
        Column("touchdown_load_g", "float",
               "Greatest recorded load from 3 s before touchdown to 10 s after"),
        Column("float_s", "float", "Time from 10 ft to touchdown"),
        Column("headwind_kt", "float", "On short final; negative for a tailwind"),
        Column("crosswind_kt", "float", "On short final; positive from the right"),
    )),
    Table("decisions", "each decision of a user's", "whole", _BY_START, (
        Column("decision_id", "text", "What `flightlake undo` takes"),
        _FLIGHT_ID,
        Column("action", "text",
               "`confirm`, `reject`, `rename`, `retime` or `add` for a maneuver; `dismiss` or "
               "`annotate` for an event"),
        Column("subject", "text",
               "The maneuver's or the event's name; null where a whole stretch was rejected"),
        Column("start_s", "float", "Where that started when it was decided on"),
        _END,
        Column("new_name", "text", "The maneuver that stands; null for a rejection or an event"),
        Column("new_start_s", "float", "Where that starts"),
        Column("new_end_s", "float", "Where that ends"),
        Column("event_id", "text", "The event that it applies to, or that it last applied to"),
        Column("decided_by", "text", "Who decided; null for a label from release 0.1.0"),
        Column("decided_time", "time", "When. Of two decisions that disagree, the later holds"),
        Column("note", "text", "The user's own words"),
        Column("reach_s", "float", "How far an event may move and still be the one that was meant"),
        Column("spared", "text",
               "JSON: maneuvers at the same time that were not meant, timed from `start_s`"),
        Column("replaced", "text",
               "JSON: what the analysis found, and an undo restores; null if it finds nothing"),
    )),
    Table("signals", "each sample, cleaned but not smoothed", "flight", ("flight_id", "time_s"), (
        _FLIGHT_ID,
        Column("time_s", "float", "Seconds since the recording's first sample"),
        # A float32 would round a position to a metre.
        *(Column(name, "float" if name in ("latitude_deg", "longitude_deg") else "float32",
                 channel.meaning) for name, channel in CHANNELS.items()),
        Column("height_ft", "float32",
               "Height above the ground, from the best source; null where it cannot be known"),
        Column("airborne", "bool", "Whether the aircraft was flying"),
        Column("bridged", "bool", "Whether some channel was filled in across a short gap"),
        Column("bridged_channels", "text", "Which ones"),
    )),
    Table("parameters", "each sample of a parameter in the profile's `keep` list", "flight",
          ("flight_id", "parameter", "time_s"), (
        _FLIGHT_ID,
        Column("parameter", "text", "Its name in the recording"),
        Column("time_s", "float", "Seconds since the recording's first sample"),
        Column("value", "float", "As recorded; for a word, its number if it has one"),
        Column("text", "text", "As recorded, where the parameter is text or words"),
    )),
    Table("features", "each airborne window", "flight", _BY_START, (
        _FLIGHT_ID, _START, _END, *FEATURES,
    )),
    Table("forecasts", "each target, instant and horizon", "flight", ("flight_id", "time_s"), (
        _FLIGHT_ID,
        Column("target", "text", "The channel forecast"),
        Column("time_s", "float", "When the forecast was made"),
        Column("horizon_s", "float", "How far ahead"),
        Column("predicted", "float32", "The forecast"),
        Column("actual", "float32", "What followed"),
        _MODEL,
    )),
)  # fmt: skip


def _with_utc_time(table: Table) -> Table:
    """Every table of moments or stretches has it, but for the largest."""
    timed = table.order[-1] in ("start_s", "time_s") and table.name != "signals"
    return replace(table, columns=(*table.columns, _UTC_TIME)) if timed else table


TABLES = {table.name: _with_utc_time(table) for table in _TABLES}
KEPT_BY_MONTH = tuple(table.name for table in _TABLES if table.layout == "month")
KEPT_BY_FLIGHT = tuple(table.name for table in _TABLES if table.layout == "flight")
