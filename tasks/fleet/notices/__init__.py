"""Notices: one message to each address, of the alerts, rejected files and failures that are new.

Every run records what it has seen, with addresses or without. So turning notices on sends no
history.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from flightlake.errors import FlightlakeError
from flightlake.lake.commit import open_writer
from flightlake.lake.pending import Pending
from flightlake.lake.store import Store
from flightlake.lake.tables import Tables
from flightlake.tasks.fleet.notices.address import Address
from flightlake.tasks.fleet.notices.alerts import new_alerts
from flightlake.tasks.fleet.notices.news import MOST_LISTED, News
from flightlake.tasks.fleet.notices.outbox import Outbox
from flightlake.tasks.fleet.notices.problems import newly_killed, newly_rejected

# History is summed up, with only its worst alerts listed.
_LISTED_FROM_A_BACKFILL = 10


@dataclass(frozen=True)
class Recipients:
    # Each is None where its setting is not given.
    addresses: Sequence[Address] | None = None
    least_severity: int | None = None


def send_notices(
    tables: Tables,
    recipients: Recipients,
    command: str,
    failures: Sequence[str] = (),
    announce: Callable[[News], None] = lambda news: None,
) -> dict[str, bool]:
    """Returns whether each address that had news took it. `announce` gets this run's news."""
    # Sending can take minutes, so it has a lock of its own that holds up no commit.
    with tables.store.locked_for("notices"):
        with tables.store.locked():
            outbox, news = _gather(tables, recipients, command, failures)
        announce(news)
        sent = {}
        for address in recipients.addresses or ():
            if waiting := outbox.waiting[address.key]:
                sent[address.name] = address.send(waiting, str(tables.store.root))
                if sent[address.name]:
                    outbox.waiting[address.key] = News()
                    with tables.store.locked():
                        tables.replace([], outbox.note())
        return sent


def send_failure(lake: str | Path, recipients: Recipients, command: str, problem: str) -> None:
    """For a run that has failed. If the lake is the cause, it is sent with no record there."""
    if not recipients.addresses:
        return
    failures = [f"The {command} run failed at {datetime.now(UTC):%Y-%m-%d %H:%M} UTC: {problem}"]
    with suppress(FlightlakeError, OSError, ValueError):
        if (store := Store(lake)).exists() and not store.is_outdated():
            with open_writer(lake) as writer:
                send_notices(writer, recipients, command, failures)
            return
    for address in recipients.addresses:
        address.send(News(failures=failures), str(lake))


def _gather(
    tables: Tables, recipients: Recipients, command: str, failures: Sequence[str]
) -> tuple[Outbox, News]:
    """Move what is new into the outbox, in one commit, so that a kill loses and doubles nothing."""
    pending, outbox = Pending.load(tables.store), Outbox.load(tables.store)
    before = pending.note() | outbox.note()
    keys = None if recipients.addresses is None else [each.key for each in recipients.addresses]
    outbox.address_to(keys, datetime.now(UTC).date())
    if keys is not None or recipients.least_severity:
        outbox.least_severity = recipients.least_severity or 1

    # A flight that awaits the proximity check may gain events, so its notice waits too.
    due = {i: month for i, month in pending.notices.items() if i not in pending.proximity}
    alerts, seen = new_alerts(tables, due, pending.upgraded, outbox.least_severity)
    news = News.of(
        alerts,
        newly_rejected(tables, outbox) if pending.files else [],
        [*newly_killed(tables.store, outbox), *failures],
        _LISTED_FROM_A_BACKFILL if command == "backfill" else MOST_LISTED,
    )
    outbox.add(news)
    notes = pending.after_notices(due).note() | outbox.note()
    if notes != before:
        tables.replace([], notes | seen)
    return outbox, news
