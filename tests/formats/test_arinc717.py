import io
import zipfile
from datetime import timedelta

import dumps
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import LIFT_OFF_S, START, circuit, flight, read

from flightlake.errors import RecordingError, UsageError
from flightlake.formats import Source
from flightlake.formats import recordings as parts_of
from flightlake.formats.arinc717 import encoder, parts, sync
from flightlake.formats.arinc717.encoder import to_bytes
from flightlake.formats.arinc717.layouts import load_layout
from flightlake.profile import Profile
from flightlake.tasks.cleaning import clean, timed

LAYOUT, WORDS = dumps.layout_file(), dumps.words()


def decoded(data, layout=LAYOUT):
    return timed(read(data, "qar.dat", layout=layout, keep="*")).kept


def all_flights(words, **profile):
    source = Source("qar.dat", to_bytes(words), Profile(layout=LAYOUT, **profile))
    return [each for part in parts_of(source) for each in clean(part)]


def lift_offs_s(flights, starts):
    """How long after its own start each flight lifts off."""
    lift_offs = [f.instant(f.signals.at(int(f.airborne.argmax()))) for f in flights]
    return [(a - b).total_seconds() for a, b in zip(lift_offs, starts, strict=True)]


@pytest.fixture
def folder(recordings):
    return recordings / "arinc717"


@pytest.mark.parametrize(
    ("name", "parameter", "word"), [("a320", "CAS", 74), ("inflight", "aGS3", 49)]
)
def test_the_airfase_samples_match_exactly(folder, name, parameter, word):
    data, layout = (folder / f"{name}.{end}" for end in ("dat", "prm"))
    stamps, values = decoded(data.read_bytes(), layout)[parameter]
    expected = pd.read_csv(next(folder.glob(f"{name}-expected-*")))
    np.testing.assert_array_equal(values[: len(expected)], expected.value)
    np.testing.assert_array_equal(stamps[: len(expected)], expected.time + (word - 1) / 1024)


def test_the_ags_clip_needs_only_its_layout(folder):
    data = zipfile.ZipFile(folder / "ags-clip.wgl.zip").read("raw.dat")
    layout = folder / "ags-010888.vec"
    found = flight(data, name="B-8888_20010102171005.wgl", layout=layout)
    assert (found.aircraft, f"{found.origin:%Y-%m-%d %H:%M}") == ("B-8888", "2001-01-02 16:05")
    assert (found.signals["altitude_ft"].min(), found.signals["altitude_ft"].max()) == (3108, 14476)
    assert np.nanmin(found.signals["radio_altitude_ft"]) > 3000  # It overflows at 4,096 ft.
    pitch = decoded(data, layout)["PITCH"][1]
    assert (pitch[::4].min(), pitch[::4].max()) == pytest.approx((3.2, 13.4), abs=0.05)
    # One of the other three samples a second is a step higher.
    assert found.signals["pitch_deg"].max() == pytest.approx(13.71, abs=0.01)


def test_negative_words_under_the_real_ags_layout(folder):
    words = np.zeros((8, 512), np.uint16)
    words[:, 0] = sync.SYNC_WORDS * 2
    words[:, 130] = 0b11111 << 7  # Coarse altitude.
    words[:, 132] = 1 << 11 | (-60 // 4 & 0x1FF) << 1  # The sign, and fine altitude.
    words[:, 40::128] = 1 << 11 | (-10 & 0xFF) << 3
    found = decoded(to_bytes(words), folder / "ags-010888.vec")
    assert set(found["ALT_STD"][1]) == {-60}
    np.testing.assert_allclose(found["PITCH"][1], -3.5156, atol=1e-3)


def test_the_packed_sample_syncs(folder):
    data = (folder / "packed-256wps.dlu").read_bytes()
    assert sync.find_lock(data, sync.USUAL_RATES) == sync.Lock("packed", 256, 307_515, 3)
    assert [len(run.words) for run in sync.find_runs(io.BytesIO(data), 256, [1])] == [731]


@given(
    rate=st.sampled_from([64, 128, 384, 2048]),
    packing=st.sampled_from(sync.PACKINGS),
    seed=st.integers(0, 2**32),
    lead=st.integers(0, 999),
    slip=st.integers(-90, 90),
    lost=st.integers(0, 3),
)
def test_a_round_trip_with_slipped_bits_and_lost_subframes(rate, packing, seed, lead, slip, lost):
    file = dumps.layout_file(dumps.LAYOUT.replace("second = 64", f"second = {rate}"))
    rng = np.random.default_rng(seed)
    steps = {"ALT_STD": (1, 0, -(2**17)), "PITCH": (0.0625, 0, -2048), "VRTG": (0.002, -3, 0)}
    truth = {n: rng.integers(low, 2048, 999) * step + at for n, (step, at, low) in steps.items()}
    signals = {n: lambda t, each=each: each[(4 * t).astype(int)] for n, each in truth.items()}
    words = np.delete(encoder.encode(load_layout(file), signals, 12), range(30, 30 + lost), axis=0)
    if packing != "packed":
        words |= rng.integers(16, size=words.shape, dtype=np.uint16) << 12
    bits = np.unpackbits(np.frombuffer(to_bytes(words, packing), np.uint8), bitorder="little")
    unit, at = 1 if packing == "packed" else 8, len(bits) // len(words) * 21 // 2
    pieces = [np.zeros(lead * unit), bits[:at], np.ones(max(slip, 0) * unit)]
    bits = np.concatenate([*pieces, bits[at - min(slip // 2, 0) * unit :]]).astype(np.uint8)

    found = decoded(np.packbits(bits, bitorder="little").tobytes(), file)
    for name, signal in signals.items():
        stamps, values = found[name]
        np.testing.assert_allclose(values, signal(stamps), atol=1e-9)
        missing = set(range(48)) - set(stamps.astype(int))
        assert missing == {*range(30, 30 + lost), *([10] if slip else [])}


def test_a_dump_gives_its_date_aircraft_and_each_sample_at_its_instant():
    found = flight(to_bytes(WORDS), layout=LAYOUT)
    assert (found.origin, found.aircraft, found.signals.rate_hz) == (START, "N7", 4)
    assert found.signals.at(int(found.airborne.argmax())) == pytest.approx(LIFT_OFF_S, abs=2)
    stamps, n1 = decoded(to_bytes(WORDS))["N1"]
    assert list(stamps[:2]) == list(n1[:2] - 20) == [8 / 64, 2 + 8 / 64]


@pytest.mark.parametrize("packing", sync.PACKINGS)
def test_chunks_and_batches_leave_no_seam(monkeypatch, packing):
    whole = decoded(to_bytes(WORDS))
    monkeypatch.setattr(sync, "_CHUNK_BYTES", 3001)
    monkeypatch.setattr(parts, "_BATCH_S", 150)
    for name, series in decoded(bytes(7001) + to_bytes(WORDS, packing)).items():
        np.testing.assert_array_equal(series, whole[name])


@pytest.mark.parametrize("erased", [True, False], ids=["overwritten", "missing"])
def test_lost_frames_stay_a_gap(erased):
    words = WORDS.copy() if erased else np.delete(WORDS, range(300, 340), axis=0)
    if erased:
        words[300:340] = np.random.default_rng(0).integers(4096, size=(40, 64))
    (found,) = all_flights(words)
    assert found.origin == START and found.signals.end_s == pytest.approx(600, abs=1)
    assert np.isnan(found.signals.between(302, 338)["altitude_ft"]).all()
    assert found.signals.between(460, 460)["altitude_ft"] == pytest.approx(1000, abs=10)


def test_the_superframe_follows_a_counter_that_jumps():
    found = decoded(to_bytes(np.delete(WORDS, range(100, 120), axis=0)))
    assert (set(found["DAY"][1]), set(found["MONTH"][1])) == ({17}, {5})


def test_each_flight_of_a_dump_has_its_own_time():
    starts = [START + timedelta(seconds=s) for s in (0, 1500, 35_820, 400_123, -900_000)]
    found = all_flights(np.concatenate([dumps.words(start=each) for each in starts]))
    assert lift_offs_s(found, starts) == pytest.approx([LIFT_OFF_S] * 5, abs=2)
    assert np.all(np.diff([each.signals.start_s for each in found]) >= 599)


@pytest.mark.parametrize("off_h", [3, 24, 27, -5])
@pytest.mark.parametrize("start", [START, START.replace(hour=23, minute=45)])
def test_a_power_off_of_whole_hours_parts_two_flights(start, off_h):
    starts = start, start + timedelta(hours=off_h, seconds=600)
    found = all_flights(np.concatenate([dumps.words(start=each) for each in starts]))
    assert lift_offs_s(found, starts) == pytest.approx([LIFT_OFF_S] * 2, abs=2)


def test_neither_midnight_nor_a_clock_set_in_flight_parts_a_flight():
    for day in (17, 31):
        parked = dumps.words(
            circuit().assign(airspeed_kt=0), START.replace(day=day, hour=23, minute=55)
        )
        assert read(to_bytes(parked), layout=LAYOUT).origin.day == day
    slow = circuit(2).assign(time_s=np.arange(1200))
    before, after = (dumps.words(slow, START + timedelta(hours=h)) for h in (0, 2))
    (found,) = all_flights(np.concatenate([before[:640], after[640:]]))
    assert found.signals.end_s == pytest.approx(1200, abs=1)


def airfase(*lines, parts, sign=0):
    entry = "PA11 000009 000009 X            X\nPA12 0 DITS     BNR      N FEET\n"
    entry += f"PA21 004         {parts:02} {sign:02} 00 000000 00\n"
    return dumps.layout_file(dumps.PRM + entry + "\n".join(lines))


LOW, MIDDLE, HIGH, SIGN = "ALL  0020 01 04", "ALL  0021 01 04", "ALL  0022 01 04", "ALL  0023 12 12"


@pytest.mark.parametrize(
    ("layout", "value"),
    [
        (airfase(f"PA31 001 000001 {HIGH} 09 {LOW} 01 {MIDDLE} 05", parts=3), 0x321),
        (airfase(f"PA31 001 000001 {MIDDLE} 21 {LOW} 17", parts=2), 0x21),
        (airfase(f"PA31 001 000001 {LOW} 01 {HIGH} 09", parts=2), 0x301),
        (airfase(f"PA31 001 000001 {SIGN} 18 {LOW} 01", parts=2, sign=1), 1 - 16),
        (
            airfase(
                f"PA31 001 000001 {LOW} 01 {MIDDLE} 00 {HIGH} 00",
                f"PA32 001 000001 {SIGN} 00",
                parts=4,
            ),
            0x1321,
        ),
    ],
    ids=["out of order", "in a 429 word", "a gap", "a distant sign", "continued"],
)
def test_airfase_parts_go_where_their_target_bits_say(layout, value):
    words = WORDS[:8].copy()
    words[:, 19:23] = 1, 2, 3, 0x800
    assert set(decoded(to_bytes(words), layout)["X"][1]) == {value}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"PA32 001 000001 {LOW} 00 {HIGH} 00", "continues no PA31"),
        (f"PA31 001 000001 {LOW} 00", "do not each have its 2 parts"),
        (f"PA31 001 000001 {LOW} 01 {HIGH} 01", "on top of another"),
    ],
)
def test_airfase_parts_that_cannot_be_placed(line, cause):
    assert cause in load_layout(airfase(line, parts=2)).left_out["X"]


def test_a_missing_year_comes_from_the_profile_or_the_name():
    layout = dumps.layout_file(dumps.LAYOUT.replace("YEAR =", "SPARE ="))
    assert read(to_bytes(WORDS), layout=layout).origin is None
    assert read(to_bytes(WORDS), layout=layout, year=2024).origin == START
    assert read(to_bytes(WORDS), "N7_20240519.dat", layout=layout).origin == START


def test_a_clock_that_gives_no_date_under_a_dated_name():
    words = WORDS.copy()
    words[:, 61] = 0xFFF
    assert read(to_bytes(words), "N7_20240519.dat", layout=LAYOUT).origin is None


@pytest.mark.parametrize("content", [dumps.PRM, dumps.PRM.replace("\n", "\r\n"), dumps.vec()])
def test_a_vendors_layout_and_what_it_leaves_out(content):
    data, layout = to_bytes(dumps.words(circuit(field_ft=-60))), dumps.layout_file(content)
    found, ours = decoded(data, layout), decoded(data)
    assert found.keys() == {"ALT_STD", "CAS", "DAY"} and found["ALT_STD"][1].min() < -59
    for name, series in found.items():
        np.testing.assert_array_equal(series, ours[name])
    assert "not supported" in read(data, layout=layout).left_out["FLAP"]
    with pytest.raises(RecordingError, match="FLAP, which cannot be decoded"):
        read(data, layout=layout, keep="flap")


def test_a_coarse_part_read_after_the_fine_one_carried():
    tables = dict(dumps.AGS_TABLES)
    tables["a.fra"] = tables["a.fra"].replace("4\t4\t4\t27", "4\t5\t5\t27")
    words = WORDS[:8].copy()
    words[:, 2], words[:, 3] = 4095, 0b10  # 4,095 ft, and a coarse part already at 4,096.
    assert set(decoded(to_bytes(words), dumps.layout_file(dumps.vec(tables)))["ALT_STD"][1]) == {
        4095
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (dumps.LAYOUT.replace("word = 5 ", "word = 65 "), "parameters.CAS: .* outside the frame"),
        (dumps.LAYOUT.replace("resolution", "resolutoin"), "did you mean 'resolution'"),
        (dumps.LAYOUT.replace("rate = 8", "rate = 12"), "12 samples cannot be spaced"),
        (dumps.LAYOUT.replace("[2, 4]", "[4, 4]"), "digits do not add up"),
        (dumps.LAYOUT.replace("frame_counter", "#"), "no frame counter"),
        (dumps.LAYOUT.replace("second = 64", "second = 4096"), "64 to 2,048"),
        (dumps.vec()[:200], "damaged"),
        (dumps.PRM[:34], "damaged"),
    ],
    ids=range(8),
)
def test_a_wrong_layout_gets_one_line(content, cause):
    with pytest.raises(UsageError, match=cause):
        load_layout(dumps.layout_file(content))


def test_a_dump_without_its_layout():
    with pytest.raises(RecordingError, match=r"64 words a second, which needs .* layout = "):
        read(to_bytes(WORDS), "qar.dat")
    with pytest.raises(RecordingError, match="give --layout"):
        read(bytes(2**22) + to_bytes(WORDS), "qar.dat")
    other = dumps.layout_file(dumps.LAYOUT.replace("second = 64", "second = 128"))
    with pytest.raises(RecordingError, match="the layout is for 128"):
        read(to_bytes(WORDS), "qar.dat", layout=other)
