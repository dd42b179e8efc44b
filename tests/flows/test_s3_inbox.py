import gzip
import random

import dumps
import pytest
from buckets import refusal
from lakes import backfill, nightly, process
from synthetic import log_of_day

from flightlake import flows
from flightlake.errors import UsageError
from flightlake.formats.arinc717.encoder import to_bytes
from flightlake.lake import Lake
from flightlake.lake.commit import Writer
from flightlake.lake.removal import remove
from flightlake.storage import s3
from flightlake.tasks import analyze
from flightlake.tasks.planning import archives
from flightlake.tasks.planning.status import status


def fleets(lake):
    rows = Lake(lake).tuples("select path, fleet from flights")
    return {path.removeprefix("s3://logs/"): fleet for path, fleet in rows}


@pytest.fixture
def bucket(s3_client):
    s3_client.create_bucket(Bucket="logs")
    return lambda key, text, **more: s3_client.put_object(Bucket="logs", Key=key, Body=text, **more)


@pytest.fixture
def refuse(s3_server):
    """Refuse the requests for those keys, or listings of those prefixes, that pass a test."""

    def install(is_refused, error=(403, "AccessDenied")):
        def intercept(request, answer):
            key = request.args.get("prefix", request.path.removeprefix("/logs/"))
            return refusal(*error) if is_refused(key) else answer()

        s3_server.intercept = intercept

    return install


def test_an_inbox_in_s3_of_more_than_one_page(bucket, lake, s3_server):
    def in_small_pages(request, answer):
        request.environ["QUERY_STRING"] += "&max-keys=3" * ("prefix" in request.args)
        return answer()

    # Notes fill the listing's first page.
    for n in range(4):
        bucket(f"in/A/{n}.txt", "Tyres")
    bucket("profile.toml", 'fleet = "club"')
    bucket("in/z/profile.toml", 'fleet = "school"')
    bucket("in/z/N1/a b#?.csv", log_of_day(0))
    bucket("in/QAR.DAT", log_of_day(1))
    bucket("inside/not.csv", log_of_day(2))
    s3_server.intercept, s3_server.requests[:] = in_small_pages, []
    assert nightly("s3://logs/in/", lake).files == {"ignored": 5, "processed": 2}
    assert s3_server.requests.count(("GET", "/logs")) == 3
    assert fleets(lake) == {"in/QAR.DAT": "club", "in/z/N1/a b#?.csv": "school"}

    bucket("in/QAR.DAT", log_of_day(3))
    summary = nightly("s3://logs/in", lake)
    assert (summary.flights, summary.unchanged) == (1, 6)
    bucket("in/z/profile.toml", 'fleet = "college"')
    assert backfill((), lake).flights == 1
    assert len(remove(["s3://logs/in/QAR.DAT"], lake)) == 2
    assert Lake(lake).query("select fleet from flights").fleet.tolist() == ["college"]
    with pytest.raises(UsageError, match="no file or folder"):
        process("s3://logs/nothing", lake)
    with pytest.raises(UsageError, match="names no"):
        process("s3://", lake)


def test_the_region_is_not_looked_up(bucket, lake, s3_server, monkeypatch):
    bucket("in/a.csv", log_of_day(0))
    monkeypatch.setenv("AWS_REGION", "eu-west-2")
    asked = []
    s3_server.intercept = lambda request, answer: asked.append(request) or answer()
    assert nightly("s3://logs/in", lake).flights == 1
    assert all("/eu-west-2/s3/" in each.headers["Authorization"] for each in asked)
    assert ["list-type" in each.args for each in asked if each.path == "/logs"] == [True]


def test_credentials_limited_to_a_prefix(bucket, lake, refuse):
    bucket("club/in/a.csv", log_of_day(0))
    bucket("club/in/b/profile.toml", 'fleet = "school"')
    bucket("club/in/b/b.csv", log_of_day(1))
    refuse(lambda key: not key.startswith("club/in/"))
    assert nightly("s3://logs/club/in", lake).problems() == []
    assert fleets(lake) == {"club/in/a.csv": None, "club/in/b/b.csv": "school"}
    summary = backfill((), lake)
    assert (summary.files, summary.problems()) == ({}, [])


@pytest.mark.parametrize("profile", ["profile.toml", "in/profile.toml"], ids=["above", "listed"])
def test_a_profile_that_is_now_denied_is_never_passed_over(bucket, lake, refuse, profile):
    bucket(profile, 'fleet = "club"')
    bucket("in/a.csv", log_of_day(0))
    nightly("s3://logs/in", lake)
    bucket("in/b.csv", log_of_day(1))
    refuse(lambda key: key == profile)
    for flow, paths in ((nightly, "s3://logs/in"), (process, "s3://logs/in"), (backfill, ())):
        assert f"s3://logs/{profile}" in flow(paths, lake).problems()[-1]
        assert fleets(lake) == {"in/a.csv": "club"}
    refuse(lambda key: False)
    assert nightly("s3://logs/in", lake).problems() == []
    assert fleets(lake) == {"in/a.csv": "club", "in/b.csv": "club"}


def test_a_listed_profile_that_is_denied_holds_where_it_is_not_listed(bucket, lake, refuse):
    bucket("in/profile.toml", 'fleet = "club"')
    bucket("in/N1/a.csv", log_of_day(0))
    refuse(lambda key: key == "in/profile.toml")
    assert nightly(["s3://logs/in/N1", "s3://logs/in"], lake).flights == 0
    assert nightly("s3://logs/in/N1", lake).deferred and backfill((), lake).deferred
    assert fleets(lake) == {}


@pytest.mark.parametrize("failing", ["bad/", "bad/in/", "bad/profile.toml", "bad/in/a.csv"])
def test_a_failing_inbox_stops_no_other(bucket, deliver, inbox, lake, refuse, failing):
    bucket("bad/in/a.csv", log_of_day(0))
    bucket("good/b.csv", log_of_day(1))
    deliver("c.csv", 2)
    refuse(lambda key: key.startswith(failing), (400, "ExpiredToken"))
    inboxes = ["s3://logs/bad/in", "s3://absent/in", "s3://logs/good", inbox]
    summary = nightly(inboxes, lake, settle_s=0)
    assert (summary.flights, len(summary.deferred)) == (2, 2)


def test_keys_with_two_slashes_together(bucket, lake):
    bucket("in/profile.toml", 'fleet = "club"')
    bucket("in//N1/a.csv", log_of_day(0))
    bucket("in/b//profile.toml", 'fleet = "school"')
    bucket("in/b//b.csv", log_of_day(1))
    bucket("in//qar/a.toml", dumps.LAYOUT)
    bucket("in//qar/N7/profile.toml", 'fleet = "airline"\nlayout = "../a.toml"')
    bucket("in//qar/N7/raw.dat", to_bytes(dumps.words()))
    assert nightly("s3://logs/in", lake).problems() == []
    expected = {"in//N1/a.csv": "club", "in/b//b.csv": "school", "in//qar/N7/raw.dat": "airline"}
    assert fleets(lake) == expected and nightly("s3://logs/in", lake).files == {}
    assert analyze("s3://logs/in/b//b.csv")["flights"].fleet.item() == "school"
    bucket("in/b//profile.toml", 'fleet = "college"')
    assert backfill((), lake).flights == 1 and fleets(lake)["in/b//b.csv"] == "college"
    assert len(remove(["s3://logs/in//N1"], lake)) == 1


@pytest.mark.parametrize("archived", ["in/a.csv", "in/profile.toml"])
def test_an_object_in_glacier_is_read_once_it_is_restored(bucket, lake, s3_client, archived):
    for key, text in {"in/a.csv": log_of_day(0), "in/profile.toml": 'fleet = "club"'}.items():
        bucket(key, text, StorageClass="GLACIER" if key == archived else "STANDARD")
    for _ in range(2):
        reason = nightly("s3://logs/in", lake).rejected["s3://logs/in/a.csv"]
        assert "Glacier; restore it" in reason and ("profile" in reason) == ("profile" in archived)
    assert analyze("s3://logs/in/a.csv")["files"].reason.item() == reason
    s3_client.restore_object(Bucket="logs", Key=archived, RestoreRequest={"Days": 1})
    assert nightly("s3://logs/in", lake).problems() == []
    assert fleets(lake) == {"in/a.csv": "club"}


def test_a_file_that_goes_to_glacier_after_it_was_read_is_like_one_deleted(bucket, lake, s3_server):
    bucket("in/a.csv", log_of_day(0))
    nightly("s3://logs/in", lake)
    bucket("profile.toml", 'fleet = "club"\naircraft = "N7"')

    def archived(request, answer):
        reading = (request.method, request.path) == ("GET", "/logs/in/a.csv")
        return refusal(403, "InvalidObjectState") if reading else answer()

    s3_server.intercept = archived
    summary = backfill((), lake)
    assert (summary.refreshed, summary.need_source) == (1, {"s3://logs/in/a.csv": 1})
    assert fleets(lake) == {"in/a.csv": "club"}
    assert nightly("s3://logs/in", lake).problems() == []


@pytest.mark.parametrize("content", ["", "Tyres"], ids=["empty", "not empty"])
def test_objects_named_like_the_prefix_or_a_folder_hide_nothing(bucket, lake, content):
    for key in ("in", "in/N1"):
        bucket(key, content)
    nightly("s3://logs/in", lake)
    bucket("in/N1/", content)
    bucket("in/N1/a.csv", log_of_day(0))
    bucket("in/N1/bad.csv", bytes(99))
    assert nightly("s3://logs/in", lake).flights == 1
    bucket("in/N1/profile.toml", 'fleet = "club"')
    assert backfill((), lake).flights == 1 and fleets(lake) == {"in/N1/a.csv": "club"}
    assert flows.plan_backfill("s3://logs/in", lake).read.keys() <= {"s3://logs/in/N1/profile.toml"}
    if not content:  # Otherwise the name means the object.
        with pytest.raises(UsageError, match="is a folder"):
            analyze("s3://logs/in/N1")
    assert len(remove(["s3://logs/in/N1/a.csv"], lake)) == 1


def test_objects_below_an_archives_key_are_not_its_members(bucket, lake):
    bucket("in/card.zip", dumps.zipped({"a.csv": log_of_day(0)}))
    bucket("in/card.zip/a.csv", log_of_day(0))
    bucket("in/card.zip/more/b.csv", log_of_day(1))
    bucket("in/card.zip/cold.csv", log_of_day(2), StorageClass="GLACIER")
    nightly("s3://logs/in", lake)
    assert Lake(lake).tuples("select count(*), count(distinct path) from files") == [(4, 4)]
    bucket("in/card.zip", dumps.zipped({"c.csv": log_of_day(3)}))
    nightly("s3://logs/in", lake)
    assert nightly("s3://logs/in", lake).unchanged == 3
    bucket("in/card.zip/more/profile.toml", 'fleet = "club"')
    assert backfill((), lake).flights == 1 and fleets(lake)["in/card.zip/more/b.csv"] == "club"


def gzipped_tar(members):
    return gzip.compress(dumps.tarred(members), 1)


@pytest.mark.parametrize(
    ("name", "pack"), [("a.zip", dumps.zipped), ("a.tar", dumps.tarred), ("a.tgz", gzipped_tar)]
)
def test_a_large_archive_resumes_and_no_job_fetches_all_of_it(
    bucket, lake, s3_server, monkeypatch, name, pack
):
    monkeypatch.setattr(archives, "MEMBERS_A_JOB", 1)
    monkeypatch.setattr(archives, "WORTH_LISTING_BYTES", 0)
    monkeypatch.setattr(s3, "_BLOCK_BYTES", 2**17)
    photo = b"\xff\xd8\xff" + random.Random(0).randbytes(2**17)
    members = {
        "a.csv": log_of_day(0),
        **{f"{n}.jpg": photo for n in range(16)},
        "z.csv": log_of_day(1),
    }
    bucket(f"in/{name}", data := pack({"profile.toml": 'fleet = "club"'} | members))
    commit, fetched, again = Writer.commit, [], []

    def interrupted(writer, staged):
        commit(writer, staged[:2])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Writer, "commit", interrupted)
        nightly("s3://logs/in", lake)
    ((done,),) = Lake(lake).tuples("select path from flights")

    def counting(request, answer):
        response = answer()
        fetched.append(len(response.data))
        return response

    s3_server.intercept = counting
    with monkeypatch.context() as patch:
        patch.setattr(Writer, "commit", lambda w, s: again.extend(s) or commit(w, s))
        assert nightly("s3://logs/in", lake).flights == 2
    assert len(again) == 18 and done not in {each.row.path for each in again}
    # For the listing, for the 17 jobs together, and for the hash.
    assert sum(fetched) < 5 * len(data)
    assert set(fleets(lake).values()) == {"club"} and status(lake).rejected == []
    assert nightly("s3://logs/in", lake).files == {}


def test_a_name_that_is_both_an_object_and_a_prefix_means_the_object(bucket, lake):
    bucket("in/N1", log_of_day(0))
    bucket("in/N1/a.csv", log_of_day(1))
    assert analyze("s3://logs/in/N1")["files"].path.tolist() == ["s3://logs/in/N1"]
    assert nightly("s3://logs/in", lake).flights == 2
    assert [each["path"] for each in remove(["s3://logs/in/N1"], lake)] == ["s3://logs/in/N1"]
