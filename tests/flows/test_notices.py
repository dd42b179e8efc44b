import logging
import traceback
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path

import pytest
from lakes import backfill, format1_lake, nightly, process
from lessons import swell
from receivers import Mailbox, Webhook, receiving
from synthetic import START, circuit, dated
from traffic import passing, placed, write

from flightlake import flows
from flightlake.errors import UsageError
from flightlake.flows.runtime.recipients import notify_variables
from flightlake.lake import Lake
from flightlake.lake.runs import RunRecord
from flightlake.lake.store import Store
from flightlake.profile import Profile
from flightlake.settings import load_settings
from flightlake.tasks.fleet.notices import message
from flightlake.tasks.fleet.notices.address import Address
from flightlake.tasks.fleet.notices.news import News
from flightlake.tasks.fleet.notices.outbox import Outbox

SECRET = "hunter2secret"
STRICT = Profile(limits={"bank_deg": 15})


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def hook():
    with receiving(Webhook) as server:
        server.url = f"json://user:{SECRET}@{server.host}/{SECRET}?rto=30"
        yield server


def upset(day=0, aircraft="N1"):
    frame = swell(swell(circuit(seed=day), "roll_deg", 300, 320, 110), "pitch_deg", 300, 320, -50)
    return dated(frame, START + timedelta(days=day), aircraft)


def night(inbox, lake, **options):
    return nightly(inbox, lake, settle_s=0, **options)


def titles(hook):
    return [each["title"].removeprefix("flightlake: ") for each in hook.received]


def test_an_occurrence_is_told_once_and_history_is_not(deliver, inbox, lake, hook, monkeypatch):
    deliver("old.csv", upset(0))
    deliver("old-zeros.csv", bytes(99))
    night(inbox, lake)
    monkeypatch.chdir(inbox.parent)
    Path("flightlake.toml").write_text(f'notify = ["{hook.url}"]')
    night(inbox, lake)
    assert hook.received == []

    deliver("new.csv", upset(1, "N2").iloc[30:])
    deliver("zeros.csv", bytes(99))
    assert night(inbox, lake).lines()["Notices"] == "sent to address 1 (JSON)"
    sql = "from events join flights using (flight_id) where alert and aircraft = 'N2'"
    events = Lake(lake).query(sql)
    (occurrence,) = set(events.occurrence_id)
    assert len(events) > 1 and titles(hook) == ["1 alert, 1 rejected file"]
    text = hook.received[0]["message"]
    assert "N2, 2024-05-18 14:05:0" in text and occurrence in text
    assert f"{inbox / 'zeros.csv'}: the file holds only zero bytes" in text

    # Found again: on a fuller copy with another id, and under a limit that it passes sooner.
    deliver("whole.csv", upset(1, "N2"))
    process(inbox, lake)
    assert occurrence not in set(Lake(lake).query(sql).occurrence_id)
    assert backfill(lake=lake, profile=Profile(limits={"bank_deg": 50}), settle_s=0).alerts
    assert len(hook.received) == 1


def test_a_backfill_sends_one_summary_of_what_is_new(deliver, inbox, lake, hook, monkeypatch):
    monkeypatch.setattr("flightlake.tasks.fleet.notices._LISTED_FROM_A_BACKFILL", 1)
    monkeypatch.setattr("flightlake.flows.steps._COMMIT_EVERY_S", 0)
    for day in range(3):
        deliver(f"{day}.csv", upset(day))
    with flows.notifying(hook.url):
        backfill(inbox, lake, settle_s=0)
    assert titles(hook) == ["3 alerts"]
    assert hook.received[0]["message"].count("Severity") == 1
    assert "\n2 more: see the events table" in hook.received[0]["message"]


def test_an_upgrade_sends_nothing_but_a_stricter_limit_then_does(tmp_path, hook):
    lake = Lake(format1_lake(tmp_path))
    with flows.notifying(hook.url):
        backfill(lake=lake.path, profile=Profile(limits={"bank_deg": 40}))
        assert len(lake.query("from events where alert")) > 0 and hook.received == []
        backfill(lake=lake.path, profile=STRICT)
    assert len(hook.received) == 1
    assert lake.tuples("select distinct ingested_time::text from flights") == [(None,)]


def test_an_encounter_is_one_alert_and_only_at_the_chosen_severity(inbox, lake, hook):
    write(inbox, "A", placed())
    write(inbox, "B", placed(east_ft=passing(400, 200), seed=1))
    write(inbox, "C", placed(seed=2), START + timedelta(days=1))
    write(inbox, "D", placed(east_ft=passing(200, 200), seed=3), START + timedelta(days=1))
    with flows.notifying(hook.url, severity=2):
        assert night(inbox, lake).alerts_by_kind["proximity"] == 4
    assert titles(hook) == ["1 alert"] and "2024-05-18" in hook.received[0]["message"]


def test_overlapping_runs_send_one_message_and_leave_one_event_on_each_flight(inbox, lake, hook):
    write(inbox, "A", placed())
    write(inbox, "B", placed(east_ft=passing(200, 200), seed=1))

    def notified_night(_):
        with flows.notifying(hook.url):
            flows.nightly.fn(inbox, lake, workers=0, settle_s=0)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(notified_night, range(2)))
    assert len(Lake(lake).query("from events where event = 'proximity'")) == 2
    assert sum(each["message"].count("Came within") for each in hook.received) == 1


def test_a_failed_send_is_tried_again_and_no_secret_gets_out(
    deliver, inbox, lake, hook, caplog, capfd
):
    caplog.set_level(1)
    caplog.set_level(1, "urllib3")
    deliver("zeros.csv", bytes(99))
    with receiving(Mailbox) as mail:
        mailto = f"mailto://{mail.host}?from=a@example.org&to=b@example.org&mode=insecure"
        with flows.notifying([hook.url, mailto]):
            hook.working = False
            summary = night(inbox, lake)
            assert list(summary.notices.values()) == [False, True]
        deliver("more.csv", bytes(98))
        night(inbox, lake)  # As from another folder, with no settings.
        hook.working = True
        with flows.notifying([hook.url + "&verify=no", mailto]):
            night(inbox, lake)
            assert night(inbox, lake).notices == {}
    assert titles(hook) == ["2 rejected files"] and len(mail.received) == 2

    with (
        flows.notifying(f"nonsense://{SECRET}"),
        pytest.raises(UsageError, match="address 1") as bad,
    ):
        night(inbox, lake)
    written = [each.read_bytes().decode("latin1") for each in lake.rglob("*") if each.is_file()]
    shown = [
        caplog.text,
        *capfd.readouterr(),
        repr(summary),
        *traceback.format_exception(bad.value),
    ]
    assert "could not send to address 1" in caplog.text
    assert not any(SECRET in each for each in written + shown)
    assert logging.root.manager.disable == logging.NOTSET


def test_failed_and_killed_runs_are_told(inbox, lake, hook, monkeypatch):
    with flows.notifying(hook.url):
        night(inbox, lake)
        with Store(lake).staging() as folder:
            RunRecord(Store(lake), folder, "backfill")  # It never ends.
        night([inbox, inbox / "unmounted"], lake)
        monkeypatch.setattr("flightlake.tasks.fleet.proximity.find_proximity", lambda writer: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            night(inbox, lake)
        (inbox.parent / "file").touch()
        with pytest.raises(UsageError):
            night(inbox, inbox.parent / "file")
    assert titles(hook) == ["2 failures", "1 failure", "1 failure"]
    killed, failed, no_lake = (each["message"] for each in hook.received)
    assert "backfill run of" in killed and "was killed" in killed and "unmounted" in killed
    assert "division by zero" in failed and "is a file, not a folder" in no_lake


def test_users_text_stays_text_in_mail_and_chat(deliver, inbox, lake, hook):
    deliver("<b>x\nBcc: c@example.org @everyone <!channel> [a](b).csv", bytes(99))
    with receiving(Mailbox) as mail:
        mailto = f"mailto://{mail.host}?from=a@example.org&to=b@example.org&mode=insecure"
        with flows.notifying([mailto + "&format=html", hook.url]):
            night(inbox, lake)
    (sent,), text = mail.received, hook.received[0]["message"]
    html = sent.get_body(["html"]).get_content()
    assert "&lt;b&gt;x" in html and "<b>" not in html and sent["Bcc"] is None
    assert not any(each in text for each in ("@everyone", "<!channel>", "](", "\nBcc"))
    assert "x\\nBcc: c@example.org @everyone <!channel> [a](b)" in text.replace("\u200b", "")


@pytest.mark.parametrize(
    ("password", "to", "cause"),
    [
        (SECRET, "chief", "recipient that is not valid"),
        (SECRET, "chief,b@example.org", "recipient that is not valid"),
        (f"{SECRET}/1", "b@example.org", "%2F"),
    ],
)
def test_a_mail_address_that_would_miss_someone_is_refused(password, to, cause):
    with pytest.raises(UsageError, match=cause) as raised:
        Address(f"mailtos://safety:{password}@example.org?smtp=127.0.0.1&to={to}", 1)
    assert SECRET not in str(raised.value)


def test_a_message_fits_its_service_and_news_stays_small():
    rejected = [{"path": f"/cards/{n}.csv", "reason": "it is empty"} for n in range(80)]
    news = News.of([], rejected, [], 100) + News.of([], rejected, [], 100)
    text = message.body(news, "/lake", 300)
    listed = text.count("it is empty")
    assert len(news.rejected) == 100 and 250 < len(text) <= 300
    assert f"\n{160 - listed} more: see flightlake status" in text


def test_addresses_are_forgotten_a_week_after_notices_are_turned_off():
    outbox = Outbox()
    outbox.address_to(["key"], date(2026, 1, 1))
    outbox.address_to(None, date(2026, 1, 8))
    assert list(outbox.waiting) == ["key"]
    outbox.address_to(None, date(2026, 1, 9))
    assert outbox.waiting == {}


def test_a_schedules_runs_get_the_addresses_through_the_environment(tmp_path, monkeypatch):
    urls = ["mailto://host?to=a@example.org,b@example.org&name=Safety Office", "json://host/x"]
    with flows.notifying(urls, severity=3):
        for name, text in notify_variables().items():
            monkeypatch.setenv(name, text)
    assert load_settings(tmp_path) == {"notify": urls, "notify_severity": 3}
    monkeypatch.setenv("FLIGHTLAKE_NOTIFY_SEVERITY", "4")
    with pytest.raises(UsageError, match="SEVERITY should be 1, 2 or 3"):
        load_settings(tmp_path)
