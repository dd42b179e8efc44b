"""A run's news as Prefect events, for a team's own automations."""

from pathlib import Path

from prefect.context import FlowRunContext
from prefect.events import emit_event

from flightlake.tasks.fleet.notices.news import News


def emit_news(lake: str | Path, news: News) -> None:
    if not (news and FlowRunContext.get()):
        return

    def emit(kind: str, labels: dict[str, object], payload: dict[str, object]) -> None:
        resource = {"prefect.resource.id": f"flightlake.lake.{lake}"}
        resource |= {f"flightlake.{name}": str(each) for name, each in labels.items() if each}
        emit_event(f"flightlake.{kind}", resource, payload=payload)

    for alert in news.alerts:
        emit("alert", {name: alert[name] for name in ("event", "severity", "aircraft")}, alert)
    for file in news.rejected:
        emit("file.rejected", {}, file)
    totals = {"alerts": news.alert_counts, "rejected": news.rejected_count}
    emit("digest", {}, {**totals, "failures": news.failures})
