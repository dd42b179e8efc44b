"""A lake in S3: the same rows as in a folder, and the same guarantees."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path

import pandas as pd
import pytest
from buckets import refusal
from lakes import backfill, contents, format1_lake, ingest, process
from synthetic import START, circuit, dated

from flightlake.errors import RunError, UsageError
from flightlake.lake import Lake, bucket_files
from flightlake.lake.store import Store
from flightlake.models.stored import SHIPPED
from flightlake.storage import bucket_storage, leases, s3

LAKE = "s3://data/safety office/[lake]"


@pytest.fixture(autouse=True)
def bucket(s3_client, monkeypatch):
    s3_client.create_bucket(Bucket="data")
    monkeypatch.setattr(bucket_storage, "_CHECKED", set())


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("card")
    for n in range(1, 5):
        dated(circuit(seed=n), START.replace(month=n)).to_csv(folder / f"{n}.csv", index=False)
    return sorted(folder.iterdir())


@pytest.fixture
def lapsed(monkeypatch):
    """Every lease looks lapsed, as that of a killed or frozen run does after a while."""
    look_at = leases.look_at
    monkeypatch.setattr(leases, "look_at", lambda url: look_at(url)._replace(is_held=False))


def left_over(lake=LAKE):
    names = (url.removeprefix(f"{lake}/") for url, *_ in s3.objects(lake))
    return [name for name in names if name.startswith("_staging") or name.endswith("lock")]


def commit(store, files, deletes=()):
    with store.locked():
        store.sweep()
        with store.staging() as folder:
            store.publish(store.stage_all(folder, files.items()), deletes)


def notes(store):
    store.recover()
    return {name: store.read(name) for name in store.names("notes", "*")}


def test_it_holds_what_a_folder_does_and_pandas_reads_it_unaided(logs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert process(logs[:2], "S3://data/lake/").flights == 2
    assert list(tmp_path.iterdir()) == [] and left_over("s3://data/lake") == []
    monkeypatch.setattr(bucket_files, "_SMALL_BYTES", 20_000)  # So that signals are read in parts.
    lake = Lake(Path("s3://data/lake"))
    assert contents(lake) == contents(ingest(tmp_path / "folder", *logs[:2]))
    theirs = pd.read_parquet("s3://data/lake/flights")
    assert sorted(zip(theirs.flight_id, theirs.month, strict=True)) == lake.tuples(
        "select flight_id, month from flights order by 1"
    )


def test_a_query_of_one_month_fetches_no_other(logs, s3_server):
    lake = ingest(LAKE, *logs[:2])
    s3_server.requests.clear()
    assert lake.tuples("select count(*) from signals where month = '2024-02'") == [(600,)]
    assert not [path for _, path in s3_server.requests if "month=2024-01" in path]


def test_a_damaged_object_is_named(s3_client):
    lake = ingest("s3://data/lake")
    s3_client.put_object(Bucket="data", Key="lake/files/part.parquet", Body=b"")
    with pytest.raises(RunError, match=r"^s3://data/lake/files/part\.parquet is damaged"):
        lake.query("from files")


def test_models_are_stored_and_loaded(logs):
    weights = (SHIPPED / "phases.safetensors").read_bytes()
    lake = ingest(LAKE)
    version = lake.models.register("phases", weights, b"{}", {}, "*", make_current=True)
    assert ingest(LAKE, logs[0]).tuples("select distinct model_version from phases") == [(version,)]


def test_a_format_1_lake_that_was_copied_there_is_upgraded(s3_client, tmp_path):
    for file in filter(Path.is_file, format1_lake(tmp_path).rglob("*")):
        if file.name != "_lock":
            s3_client.upload_file(file, "data", str(file.relative_to(tmp_path)))
    assert contents(Lake("s3://data/lake")) == contents(Lake(tmp_path / "lake"))
    assert not Store("s3://data/lake").is_outdated()


def test_writers_and_readers_share_it(logs, tmp_path):
    orphans = "select count(*) from flights anti join phases using (flight_id)"
    with ThreadPoolExecutor(3) as pool:
        writes = [pool.submit(ingest, LAKE, each) for each in logs[:3]]  # They race to make it.
        lake = writes[0].result()
        while not all(each.done() for each in writes):
            assert lake.tuples(orphans) == [(0,)]
        for each in writes:
            each.result()
    assert contents(lake) == contents(ingest(tmp_path, *logs[:3])) and left_over() == []


@pytest.mark.parametrize(
    "missing", [(404, "NoSuchKey"), (403, "AccessDenied"), (400, "InvalidArgument")], ids=str
)
def test_a_kill_at_any_request_leaves_all_of_a_commit_or_none(s3_server, lapsed, missing):
    def healthy(request, answer):
        """Servers differ in how they refuse to copy an object that is gone."""
        response = answer()
        is_gone = response.status_code == 404 and "x-amz-copy-source" in request.headers
        return refusal(*missing) if is_gone else response

    before = {"notes/a": b"1", "notes/b": b"1", "notes/c": b"1"}
    after = {"notes/a": b"2", "notes/b": b"2", "notes/d": b"2"}
    store, seen = Store(LAKE), []
    commit(store, before)
    for failing in count():
        steps = count()

        def dying(request, answer, steps=steps, failing=failing):
            return refusal(400, "Dead") if next(steps) >= failing else answer()

        s3_server.intercept = dying
        with suppress(RunError, OSError):
            commit(Store(LAKE), after, ["notes/c"])
        s3_server.intercept = healthy
        seen.append([before, after].index(notes(store)))
        commit(store, before, ["notes/d"])
        assert left_over() == []
        if next(steps) <= failing:
            break
    assert seen == sorted(seen) and min(seen.count(0), seen.count(1)) > 5


@pytest.mark.parametrize("status", [400, 403, 404])
def test_a_copy_that_fails_keeps_its_source_for_the_next_run(s3_server, status):
    def failing(request, answer):
        return refusal(status, "Failed") if "x-amz-copy-source" in request.headers else answer()

    s3_server.intercept = failing
    with pytest.raises(RunError, match="Failed"):
        commit(Store(LAKE), {"notes/a": b"1"})
    s3_server.intercept = lambda request, answer: answer()
    assert notes(Store(LAKE)) == {"notes/a": b"1"}


def test_a_run_that_was_frozen_cannot_commit_what_it_worked_out_before(lapsed):
    frozen = Store(LAKE)
    with frozen.staging() as folder, frozen.locked():
        with (other := Store(LAKE)).staging() as theirs, other.locked():
            other.publish(other.stage_all(theirs, [("notes/a", b"newer")]))
        with pytest.raises(RunError, match="another took over"):
            frozen.publish(frozen.stage_all(folder, [("notes/a", b"older")]))
    assert notes(frozen) == {"notes/a": b"newer"}


def test_a_run_that_was_frozen_cannot_commit_files_that_were_swept_up(lapsed):
    frozen = Store(LAKE)
    with frozen.staging() as folder:
        staged = frozen.stage_all(folder, [("notes/signals", b"1")])
        commit(Store(LAKE), {"notes/a": b"1"})
        with frozen.locked(), pytest.raises(RunError, match="another took over"):
            frozen.publish(staged | frozen.stage_all(folder, [("notes/flights", b"1")]))
    assert notes(frozen) == {"notes/a": b"1"}


def test_a_run_that_was_frozen_in_its_commit_undoes_no_later_one(lapsed, monkeypatch):
    frozen, later = Store(LAKE), {"notes/a": b"later", "notes/b": b"later"}
    move = frozen.storage.move

    def late(moves):
        commit(Store(LAKE), later)
        move(moves)

    commit(frozen, {"notes/b": b"first"})
    monkeypatch.setattr(frozen.storage, "move", late)
    commit(frozen, {"notes/a": b"frozen"}, ["notes/b"])
    assert notes(Store(LAKE)) == later


def test_a_lease_lasts_while_its_holder_lives_and_lapses_after(monkeypatch):
    monkeypatch.setattr(leases, "LAPSE_S", 2)
    store = Store(LAKE)
    store.put("killed.lock", b"")
    assert store.in_use("killed")
    with store.staging() as folder:
        time.sleep(3.1)
        assert store.in_use(folder) and not store.in_use("killed")
    assert not store.in_use(folder)


def test_a_write_whose_answer_is_lost_counts_once(s3_server, monkeypatch):
    store, lost = Store(LAKE), set()
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # The client waits before it retries.

    def losing(request, answer):
        response, attempt = answer(), request.headers["amz-sdk-invocation-id"]
        if request.method == "PUT" and attempt not in lost:
            lost.add(attempt)
            return refusal(500, "InternalError")
        return response

    s3_server.intercept = losing
    commit(store, {"notes/a": b"1"})
    assert notes(store) == {"notes/a": b"1"} and left_over() == []


@pytest.mark.parametrize("header", ["HTTP_IF_MATCH", "HTTP_IF_NONE_MATCH"])
@pytest.mark.parametrize("ignored", [True, False])
def test_a_server_without_conditional_writes_is_refused(s3_server, logs, header, ignored):
    def careless(request, answer):
        if request.environ.pop(header, None) and not ignored:
            return refusal(501, "NotImplemented")
        return answer()

    s3_server.intercept = careless
    with pytest.raises(RunError, match="does not honour If-Match"):
        process(logs[0], LAKE)
    assert list(s3.objects(LAKE)) == []


def test_credentials_that_only_read_its_prefix_are_enough_to_query(logs, s3_server):
    ingest("s3://data/lake", logs[0])
    bucket_storage._CHECKED.clear()

    def reading(request, answer):
        inside = request.path.startswith("/data/lake/") or "lake/" in request.args.get("prefix", "")
        return answer() if request.method == "GET" and inside else refusal(403, "AccessDenied")

    s3_server.intercept = reading
    assert Lake("s3://data/lake").tuples("select count(*) from signals") == [(600,)]
    with pytest.raises(RunError, match="cannot write to the lake s3://data/lake: AccessDenied"):
        backfill(lake="s3://data/lake")
    with pytest.raises(RunError, match="cannot read the lake s3://data/other: AccessDenied"):
        Lake("s3://data/other")


def test_a_server_that_calls_missing_objects_denied_can_hold_it(logs, s3_server):
    def hiding(request, answer):
        response = answer()
        return refusal(403, "AccessDenied") if response.status_code == 404 else response

    s3_server.intercept = hiding
    assert ingest(LAKE, logs[0]).tuples("select count(*) from signals") == [(600,)]


def test_a_prefix_that_holds_no_lake_is_named(s3_client, logs):
    s3_client.put_object(Bucket="data", Key="ours/flights/a.csv", Body=b"")
    with pytest.raises(UsageError, match="not a lake, and already holds 'flights'"):
        ingest("s3://data/ours")
    with pytest.raises(UsageError, match="there is no lake at s3://data/ours"):
        Lake("s3://data/ours")
    with pytest.raises(RunError, match="bucket does not exist"):
        ingest("s3://nothing/lake")


def test_a_lake_inside_its_inbox_is_not_read_as_recordings(s3_client, logs):
    s3_client.upload_file(logs[0], "data", "a.csv")
    for _ in range(2):
        assert process("s3://data", "s3://data/lake").files == {"processed": 1}


def test_uploads_in_the_background_keep_their_order_and_a_failure_is_raised(s3_server):
    store, release = Store(LAKE), threading.Event()
    s3_server.intercept = lambda request, answer: release.wait(30) and answer()
    with store.writing_in_background():
        store.stage("notes", b"staged")
        store.put("notes/trace", b"1")
        release.set()
        store.put("notes/trace", b"2")
    assert sorted(notes(store).values()) == [b"2", b"staged"]
    s3_server.intercept = lambda request, answer: refusal(403, "AccessDenied")
    with pytest.raises(RunError, match="AccessDenied"), store.writing_in_background():
        store.stage("notes", b"lost")
