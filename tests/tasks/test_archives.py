import gzip
import io
import os
import pickle
import zipfile
from datetime import timedelta
from pathlib import Path

import dumps
import numpy as np
import pandas as pd
import pytest
from lakes import contents, files_opened, ingest, run
from synthetic import START, circuit, dated, flight, g1000

from flightlake import flows, limits
from flightlake.errors import RecordingError
from flightlake.formats.arinc717.encoder import to_bytes
from flightlake.lake import Lake
from flightlake.tasks import analyze
from flightlake.tasks.ingest.decode import decode_file
from flightlake.tasks.planning import archives
from flightlake.tasks.planning.files import find_jobs

LOG = g1000(circuit())
OTHER = g1000(circuit(seed=1), START + timedelta(days=1))
DUMP = to_bytes(dumps.words())
FLEET = {"profile.toml": 'layout = "a.toml"\nkeep = ["N1"]', "a.toml": dumps.LAYOUT}


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def statuses(files, folder):
    return {os.path.relpath(row.path, folder): row.status for row in files.itertuples()}


def test_every_member_at_any_depth_is_a_row(save, tmp_path):
    old = gzip.compress(dumps.tarred({"./a/log.csv": OTHER, "bad.csv": bytes(99)}))
    card = {"log.csv.gz": gzip.compress(LOG.encode()), "old.tgz": old, "a.jpg": b"\xff\xd8\xff"}
    card |= {"__MACOSX/._log": b"\0\5\x16\7", "x.docx": dumps.zipped({"[Content_Types].xml": ""})}
    tables = analyze(save("card.zip", dumps.zipped(card | {"../up.txt": "Tyres"})))
    assert statuses(tables["files"], tmp_path / "card.zip") == {
        **dict.fromkeys([".", "log.csv.gz", "old.tgz"], "processed"),
        **dict.fromkeys(["log.csv.gz/log.csv", "old.tgz/a/log.csv"], "processed"),
        **dict.fromkeys(["a.jpg", "__MACOSX/._log", "x.docx", "up.txt"], "ignored"),
        "old.tgz/bad.csv": "rejected",
    }
    assert set(tables["flights"].flight_id) == {flight(LOG).flight_id, flight(OTHER).flight_id}
    assert [each.name for each in tmp_path.iterdir()] == ["card.zip"]


def test_a_zipped_folder_brings_its_profile_and_layout(save):
    members = {"fleet/N7/qar.dat": DUMP} | {f"fleet/{name}": text for name, text in FLEET.items()}
    tables = analyze(save("download.tar", dumps.tarred(members)))
    (row,), kept = tables["flights"].itertuples(), tables["parameters"]
    assert (row.format, row.category, row.start_time) == ("arinc717", "transport", START)
    assert set(kept.parameter) == {"N1"} and len(kept) == 300
    np.testing.assert_array_equal(kept.value, 20 + kept.time_s % 64)


def test_damage_loses_only_what_it_touches(save, tmp_path):
    both = {"a.csv": LOG, "b.csv": OTHER}
    flipped = bytearray(dumps.zipped(both))
    flipped[-2000] ^= 1
    assert statuses(analyze(save("c.zip", bytes(flipped)))["files"], tmp_path) == {
        "c.zip": "processed",
        "c.zip/a.csv": "processed",
        "c.zip/b.csv": "rejected",
    }
    for name, data in (("c.tar", dumps.tarred(both)), ("c.tgz", gzip.compress(dumps.tarred(both)))):
        tables = analyze(save(name, data[: len(data) * 3 // 4]))
        assert statuses(tables["files"], tmp_path)[name] == "rejected"
        assert tables["flights"].path.item().endswith("a.csv")


def test_no_member_is_believed_when_the_whole_fails_its_checksum(save):
    data = gzip.compress(dumps.tarred({"a.csv": LOG}), compresslevel=0).replace(b"95.0", b"35.0", 1)
    tables = analyze(save("card.tgz", data))
    assert "damaged" in tables["files"].reason.item() and tables["flights"].empty


def test_two_members_of_one_name_are_both_read(save):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer, pytest.warns(UserWarning):
        writer.writestr("log.csv", LOG)
        writer.writestr("log.csv", OTHER)
    assert analyze(save("card.zip", archive.getvalue()))["flights"].path.nunique() == 2


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("NESTING", 1, "limit of 1 deep"),
        ("MEMBERS", 2, "limit of 2 files"),
        ("EXPANDED_BYTES", 10**5, "unpacked, the archive is over the limit"),
        ("FILE_BYTES", 10**4, "the file is over the limit"),
    ],
)
def test_each_limit_is_named(save, monkeypatch, limit, value, cause):
    monkeypatch.setattr(limits, limit, value)
    tables = analyze(save("a.zip", dumps.zipped({"b.zip": dumps.zipped({"1": LOG, "2": OTHER})})))
    assert tables["files"].reason.str.contains(cause).any() and tables["flights"].empty


def test_an_unchanged_archive_is_not_read_and_a_changed_one_loses_no_flight(save, tmp_path):
    card = save("card.zip", dumps.zipped({"a.csv": LOG, "bad.csv": bytes(99)}))
    lake = ingest(tmp_path / "lake", card)
    before = contents(lake)
    with files_opened() as opened:
        summary = flows.process(card, tmp_path / "lake")
    assert card not in opened and opened
    assert (summary.unchanged, summary.flights) == (1, 1)
    assert summary.files == {"processed": 1, "rejected": 1} and contents(lake) == before

    ingest(tmp_path / "lake", save("card.zip", dumps.zipped({"b.csv": OTHER})))
    assert set(statuses(lake.query("from files"), tmp_path)) == {"card.zip", "card.zip/b.csv"}
    assert len(lake.query("from flights")) == 2


@pytest.mark.parametrize("year", ["YEAR", "SPARE"], ids=["dated", "undated"])
def test_overlapping_downloads_in_either_order(save, tmp_path, year):
    starts = (START + timedelta(hours=2.1 * n) for n in range(3))
    flown = np.concatenate([dumps.words(circuit(seed=n), at) for n, at in enumerate(starts)])
    save("profile.toml", FLEET["profile.toml"])
    save("a.toml", dumps.LAYOUT.replace("YEAR =", f"{year} ="))
    files = save("1.dat", to_bytes(flown[:1200])), save("2.dat", to_bytes(flown[621:]))
    for file, other in (files, files[::-1]):
        lakes = ingest(tmp_path / "ab", file), ingest(tmp_path / "ba", other)
    assert contents(lakes[0]) == contents(lakes[1])
    assert len(lakes[0].query("from flights")) == 3
    assert len(lakes[0].query("select distinct flight_id from parameters")) == 3


def test_a_workbook_is_its_csv_and_each_sheet_a_member(save, tmp_path):
    frame = dated(circuit())
    typed = frame.assign(time=pd.to_datetime(frame.time).dt.tz_localize(None))
    tables = analyze(save("one.xlsx", dumps.workbook(notes=typed[:2], data=typed)))
    assert tables["flights"].flight_id.item() == flight(frame).flight_id
    assert tables["files"].format.item() == "workbook"
    tables = analyze(save("two.xlsx", dumps.workbook(am=circuit(), pm=circuit(seed=1))))
    assert [Path(each).name for each in tables["flights"].path] == ["am", "pm"]
    cut = analyze(save("cut.xlsx", (tmp_path / "one.xlsx").read_bytes()[:-50]))["files"]
    assert "cut short" in cut.reason.item()


def test_kept_text_stays_text_beside_any_number_that_it_has(save):
    frame = circuit().assign(MODE=["LNAV", "HDG"] * 300, GEAR=["UP", "DOWN"] * 300, N1=80)
    file = save("log.csv", frame.assign(DEST=["KGON"] * 500 + [""] * 100).to_csv())

    def first_rows(profile):
        save("profile.toml", profile)
        kept = analyze(file)["parameters"].query("time_s < 2").fillna({"value": -1, "text": ""})
        return list(zip(kept.parameter, kept.value, kept.text, strict=True))

    assert first_rows('keep = ["mode", "n1"]') == [
        *(("MODE", -1, "LNAV"), ("MODE", -1, "HDG"), ("N1", 80, ""), ("N1", 80, ""))
    ]
    assert first_rows('keep = ["mo*", "gear"]\nwords = { lnav = 7, hdg = 2 }') == [
        *(("GEAR", 0, "UP"), ("GEAR", 1, "DOWN"), ("MODE", 7, "LNAV"), ("MODE", 2, "HDG"))
    ]
    assert {text for _, _, text in first_rows('keep = ["dest"]')} == {"KGON"}


def test_a_vendors_download_with_its_side_files(save, tmp_path):
    side = {"raw.tag": bytes(range(200)) * 9, "message.dat": bytes(512), "EOFLOCAT.QAR": b"\0\7"}
    members = {f"N7.wgl/{name}": data for name, data in (side | {"raw.dat": DUMP}).items()}
    file, layout = save("N7.zip", dumps.zipped(members)), save("a.toml", dumps.LAYOUT)
    files = analyze(file, layout=layout)["files"]
    assert files.status.tolist() == ["ignored"] * 3 + ["processed"] * 2

    file = save("N7.zip", dumps.zipped({"spare.bin": bytes(range(99))} | members))
    decoded = decode_file(file, tmp_path / "out.parquet", None, layout)
    assert "CAS" in decoded.parameters and list(decoded.left_out) == ["N7.zip/spare.bin"]
    with pytest.raises(RecordingError, match="needs its layout"):
        decode_file(file, tmp_path / "out.parquet", None, None)


@pytest.mark.parametrize("members_a_job", [1, 32], ids=["split", "whole"])
def test_an_archive_fares_as_well_as_its_best_member(save, tmp_path, monkeypatch, members_a_job):
    monkeypatch.setattr(archives, "MEMBERS_A_JOB", members_a_job)
    bad, photo = {"a.csv": bytes(99), "b.gz": gzip.compress(bytes(9))}, {"a.jpg": b"\xff\xd8\xff"}
    cards = {"rejected": bad | photo, "ground_only": bad | {"c.csv": g1000(circuit()[:50])}}
    cards |= {"ignored": photo | {"b.txt": "Tyres"}}
    paths = [save(f"{status}.zip", dumps.zipped(members)) for status, members in cards.items()]
    found = statuses(ingest(tmp_path / "lake", *paths).query("from files"), tmp_path)
    assert {status: found[f"{status}.zip"] for status in cards} == {each: each for each in cards}
    assert flows.process(paths[0], tmp_path / "lake", workers=0).files == {
        "rejected": 2,
        "ignored": 1,
    }


def test_a_damaged_archive_is_split_too_and_fares_the_same(save, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MEMBERS_A_JOB", 1)
    monkeypatch.setattr(archives, "WORTH_LISTING_BYTES", 0)
    data = gzip.compress(dumps.tarred({"a.csv": LOG, "b.txt": "Tyres", "c.csv": OTHER}))
    card = save("card.tgz", data[: len(data) * 3 // 4])
    split = archives.split_archive(*find_jobs([card]))
    assert pickle.loads(pickle.dumps(split)).damaged
    flows.process(card, tmp_path / "split", workers=0)
    assert contents(Lake(tmp_path / "split")) == contents(ingest(tmp_path / "whole", card))


def test_a_compressed_tar_of_many_profiles_is_not_started_again_for_each(save, monkeypatch):
    folder = {"notes.txt": "Tyres" * 9000, "a.toml": dumps.LAYOUT} | FLEET
    members = {f"{n}/{name}": text for n in range(20) for name, text in folder.items()}
    rewind, rewinds = gzip._GzipReader._rewind, []
    monkeypatch.setattr(gzip._GzipReader, "_rewind", lambda it: rewinds.append(1) or rewind(it))
    files = analyze(save("all.tgz", gzip.compress(dumps.tarred(members), 1)))["files"]
    assert files.status.tolist() == ["ignored"] * 61 and len(rewinds) <= 4


def test_the_decode_command(save, tmp_path):
    file, out = save("qar.zip", dumps.zipped({"raw.dat": DUMP})), tmp_path / "out.parquet"
    refused = run("decode", file, "--out", out)
    assert refused.returncode == 3 and "--layout" in refused.stderr and not out.exists()
    assert run("decode", file, "--out", file).returncode == 2
    assert run("decode", file, "--layout", save("a.toml", dumps.LAYOUT), "--out", out).stdout
    rows = pd.read_parquet(out)
    assert rows.parameter.value_counts()[["VRTG", "CAS", "N1"]].tolist() == [2400, 600, 300]
    assert set(rows.text.dropna()) == {"N7"}


def test_simulated_dumps_hold_the_same_flight(tmp_path):
    from flightlake.tasks.raw_dumps import as_raw_dumps

    frame = circuit(4)
    dated(frame, aircraft="SIM-737-1").to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "profile.toml").write_text('category = "trainer"\n')
    (tmp_path / "labels.csv").write_text("file,start_s,end_s,label\na.csv,1,2,loop\n")
    (dump,) = as_raw_dumps(tmp_path, [tmp_path / "a.csv"])
    tables = analyze(dump)
    (row,) = tables["flights"].itertuples()
    assert (row.format, row.aircraft, row.start_time) == ("arinc717", "SIM-737-1", START)
    for name in frame:
        np.testing.assert_allclose(tables["signals"][name], frame[name], atol=0.02)
    assert "a.dat,1,2,loop" in (tmp_path / "labels.csv").read_text()
