"""What a night reads, leaves and reports."""

import errno
import io
import os
import threading
from datetime import UTC, datetime, timedelta

import dumps
import pytest
from lakes import backfill, contents, files_opened, ingest, nightly, run, statuses
from synthetic import circuit, dated, one_after_another

from flightlake.errors import RunError, UsageError
from flightlake.lake import Lake
from flightlake.tasks.ingest import read_file
from flightlake.tasks.planning.status import status


def flights(lake):
    return len(Lake(lake).query("from flights"))


def test_a_late_card_is_taken_and_an_unchanged_file_is_not_opened(deliver, night, lake):
    first = deliver("a.csv", 5)
    assert night().flights == 1
    os.utime(late := deliver("late/b.csv", 0), (0, 0))
    with files_opened() as opened:
        summary = night()
    assert late in opened and first not in opened
    assert (summary.flights, summary.unchanged, flights(lake)) == (1, 1, 2)


def test_new_bytes_under_the_old_size_and_time_are_read(deliver, night, lake):
    for seed in (1, 2):
        os.utime(deliver("QAR.DAT", circuit(seed=seed).to_csv().ljust(10**5, "\n")), (9, 9))
        night()
    assert flights(lake) == 2


def test_old_bytes_under_a_new_time_are_not_analysed_again(deliver, night):
    file = deliver("a.csv")
    night()
    os.utime(file, (9, 9))
    assert night().unchanged == 1
    with files_opened() as opened:
        assert night().unchanged == 1
    assert file not in opened


def test_a_file_being_copied_waits_for_the_next_night(deliver, night, lake, monkeypatch):
    text = dated(circuit()).to_csv(index=False)
    growing, _, _ = deliver("a.csv", text[:20_000]), deliver("b.csv", 1), deliver("c.csv.part", 2)
    with monkeypatch.context() as patch:
        patch.setattr("time.sleep", lambda seconds: seconds > 10 and growing.write_text(text))
        summary = night(settle_s=20)
    assert (len(summary.waiting), summary.problems()) == (2, [])
    assert statuses(Lake(lake)) == {"b.csv": "processed"}
    night()
    assert statuses(Lake(lake)) == {"a.csv": "processed", "b.csv": "processed"}


def test_a_file_that_changes_while_it_is_read_waits(deliver, night, lake, monkeypatch):
    file, clean = deliver("a.csv"), read_file.clean
    monkeypatch.setattr(read_file, "clean", lambda *a: file.write_text("cut") and clean(*a))
    assert night().waiting == (str(file),) and flights(lake) == 0


@pytest.mark.parametrize("stamp", [dated, lambda frame: frame], ids=["dated", "undated"])
@pytest.mark.parametrize("rows", [115, 300, 1000])
def test_a_grown_file_supersedes_only_what_it_covers(deliver, night, lake, tmp_path, stamp, rows):
    deliver("log.csv", circuit(seed=7))
    night()
    whole = stamp(one_after_another(circuit(), circuit(seed=1), apart_s=3600))
    deliver("log.csv", whole[:rows])
    night()
    ids = Lake(lake).query("from flights").flight_id
    fresh = ingest(tmp_path / "fresh", deliver("log.csv", whole)).query("from flights")
    night()
    assert flights(lake) == 3 and set(fresh.flight_id) < set(
        Lake(lake).query("from flights").flight_id
    )
    assert len(ids) > 1 and {len(Lake(lake).signals(each)) for each in ids} == {600}


def test_an_undated_log_that_ends_otherwise_is_another_flight(deliver, night, lake):
    deliver("log.csv", circuit()[:400])
    night()
    deliver("log.csv", circuit().assign(roll_deg=lambda f: f.roll_deg.where(f.time_s < 300, 9)))
    night()
    assert flights(lake) == 2


def test_a_rejection_spoils_one_night_and_a_new_profile_retries_it(deliver, night, lake):
    deliver("good/a.csv")
    deliver("odd/b.csv", circuit().rename(columns=lambda name: f"p{len(name)}{name[:2]}"))
    assert len(night().problems()) == 1 and not night().problems()
    assert [each.status for each in status(lake).runs] == ["done", "incomplete"]
    assert len(status(lake).rejected) == 1
    channels = 'time_s = "p6ti"\naltitude_ft = "p11al"\nairspeed_kt = "p11ai"'
    deliver("odd/profile.toml", f"[channels]\n{channels}")
    assert night().flights == 1 and status(lake).rejected == []


def test_a_broken_profile_is_reported_and_undoes_nothing(deliver, night, lake):
    deliver("a.csv")
    night()
    deliver("profile.toml", "fleet = ")
    assert "not valid" in night().problems()[1]
    assert statuses(Lake(lake))["a.csv"] == "processed"


def test_a_missing_inbox_is_reported_and_holds_up_no_other(deliver, inbox, lake):
    deliver("a.csv")
    summary = nightly([inbox / "unmounted", inbox], lake, settle_s=0)
    assert summary.flights == 1 and list(summary.deferred) == [str(inbox / "unmounted")]
    with pytest.raises(UsageError, match="name an inbox"):
        nightly([], lake)
    with pytest.raises(UsageError, match="names no"):
        nightly("", lake)


@pytest.fixture(params=["read once", "streamed"])
def failing(request, monkeypatch):
    """`failing(times)` makes a file fail the first `times` that it is opened.

    One that is streamed fails only after it has been hashed, while a decoder is reading it.
    """
    if streamed := request.param == "streamed":
        monkeypatch.setattr(read_file, "_READ_ONCE_BYTES", 0)
    monkeypatch.setattr("time.sleep", lambda seconds: None)

    class Flaky(io.FileIO):
        ended, code = False, None

        def readinto(self, buffer):
            if self.code and (self.ended or not streamed):
                raise OSError(self.code, os.strerror(self.code))
            count = super().readinto(buffer)
            self.ended |= count == 0 and self.tell() > 0
            return count

    def fail(times, code=errno.EIO):
        codes = iter([code] * times)

        def opened(path):
            file = Flaky(path)
            file.code = next(codes, None)
            return file

        monkeypatch.setattr(read_file, "open_file", opened)

    return fail


@pytest.mark.parametrize("pack", [str.encode, lambda text: dumps.zipped({"a.csv": text})])
def test_a_passing_error_is_retried_and_never_the_files_fault(deliver, night, lake, failing, pack):
    deliver("card", pack(circuit().to_csv()))
    failing(times=3)
    assert "Input/output error" in night().problems()[0]
    assert statuses(Lake(lake)) == {}
    failing(times=2)
    assert (night().flights, flights(lake)) == (1, 1)


def test_a_forbidden_file_is_tried_each_night(deliver, night, failing):
    deliver("a.csv")
    failing(times=2, code=errno.EACCES)
    assert [len(night().rejected) for _ in range(3)] == [1, 1, 0]


def test_a_full_temporary_folder_fails_the_run(deliver, night, lake, failing):
    deliver("a.csv")
    before = contents(ingest(lake))
    failing(times=1, code=errno.ENOSPC)
    with pytest.raises(RunError, match="is full"):
        night()
    assert contents(Lake(lake)) == before and status(lake).runs[0].status == "failed"


def test_status_tells_a_live_run_and_names_silent_aircraft(deliver, night, lake, monkeypatch):
    deliver("old.csv", 0, aircraft="N1")
    deliver("new.csv", dated(circuit(seed=1), datetime.now(UTC), "N2"))
    seen, clean = [], read_file.clean

    def look(*arguments):
        looking = threading.Thread(target=lambda: seen.append(status(lake).runs[0].status))
        looking.start()
        looking.join()
        return clean(*arguments)

    monkeypatch.setattr(read_file, "clean", look)
    night()
    assert set(seen) == {"running"}
    assert [each[:2] for each in status(lake).silent] == [("N1", "2024-05-17")]


def test_the_commands_take_their_inboxes_from_the_settings(deliver, night, inbox, tmp_path):
    deliver("a.csv")
    night()
    (inbox / "b\x1b[2J.csv").symlink_to("nowhere")
    (tmp_path / "flightlake.toml").write_text('inboxes = ["inbox"]\nsettle = 0\nworkers = 0')
    result = run("nightly", cwd=tmp_path)
    assert result.returncode == 3 and "1 unchanged" in result.stdout
    shown = run("status", cwd=tmp_path).stdout
    assert "incomplete" in shown and r"b\x1b[2J.csv" in shown and "N1" in shown
    for wrong in (["--cron", "0 2 30 2 *"], ["--cron", "nightly"], ["--timezone", "Mars/Olympus"]):
        refused = run("schedule", *wrong, cwd=tmp_path)
        assert refused.returncode == 2 and wrong[1] in refused.stderr


def test_status_is_not_misled_by_a_wrong_clock_or_a_deleted_file(deliver, night, lake):
    deliver("old.csv", 0)
    deliver("ahead.csv", dated(circuit(seed=1), datetime.now(UTC) + timedelta(days=900)))
    bad = deliver("bad.csv", bytes(99))
    night()
    bad.unlink()
    (lake / "_runs/.DS_Store").write_bytes(b"\0\xff")
    assert (status(lake).rejected, [each[0] for each in status(lake).silent]) == ([], ["N1"])


def test_a_copy_is_read_again_in_the_run_that_changes_the_flight_it_lost_to(deliver, night, lake):
    for seed, name in enumerate("ab"):
        deliver(f"{name}/profile.toml", 'aircraft = "N1"')
        deliver(f"{name}/log.csv", dated(circuit(seed=seed)).drop(columns="aircraft"))
    night()
    assert flights(lake) == 1
    deliver("a/profile.toml", 'aircraft = "N2"')
    backfill((), lake, settle_s=0)
    assert flights(lake) == 2
