import threading

from flightlake.lake.commit import open_writer
from flightlake.lake.runs import RunRecord


def test_a_discarded_record_writes_no_log_then_or_later(tmp_path, monkeypatch):
    with open_writer(tmp_path) as writer:
        record, written = RunRecord(writer.store, writer.folder, "process"), []
        monkeypatch.setattr(writer.store, "put", lambda name, data: written.append(name))
        before = set(threading.enumerate())
        record.log("Planning")
        (timer,) = set(threading.enumerate()) - before
        record.discard()
        timer.join()
    assert written == [] and writer.store.names("_runs", "*") == []
