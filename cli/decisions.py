"""`flightlake dismiss` and `flightlake undo`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flightlake.cli import options, printing
from flightlake.errors import UsageError
from flightlake.wording import counted

if TYPE_CHECKING:
    from flightlake.tasks.decisions import Decisions

_SHOWN = ("decision_id", "action", "subject", "flight_id", "start_s", "end_s", "new_name")


def dismiss(
    event_ids: Annotated[list[str], typer.Argument(help="From the `event_id` column of events.")],
    note: Annotated[str, typer.Option(help="Why it needs no attention.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Take the dismissals back.")] = False,
    occurrence: Annotated[
        bool, typer.Option("--occurrence", help="Also the alerts that happened with them.")
    ] = False,
    by: options.ByOption = None,
    lake: options.LakeOption = options.DEFAULT_LAKE,
) -> None:
    """Keep events in the lake, but no longer as alerts."""
    from flightlake.tasks.decisions import Decider

    decider = Decider(lake, by)
    if undo and (note or occurrence):
        raise UsageError("--undo takes only the ids of the events")
    if undo:
        _print_table(decider.undo_dismissals(event_ids), "Undid")
        return
    print_decisions(decider.dismiss(event_ids, note, occurrence))
    if others := decider.alerts_with(event_ids):
        print("\nThese happened with them and are still alerts; --occurrence dismisses them too:")
        print(*(f"  {printing.printable(each)}" for each in others), sep="\n")


def undo(
    decision_ids: Annotated[list[str], typer.Argument(help="From the table of decisions.")],
    lake: options.LakeOption = options.DEFAULT_LAKE,
) -> None:
    """Take decisions back, and restore what stood before them."""
    from flightlake.tasks.decisions import Decider

    _print_table(Decider(lake).undo_all(decision_ids), "Undid")


def print_decisions(decisions: "Decisions") -> None:
    """List those that are new, and count the rest."""
    if new := [each for each in decisions if each["decision_id"] not in decisions.repeated]:
        _print_table(new, "Stored")
    else:
        print("Stored nothing new.")
    if decisions.repeated:
        print(f"Skipped {counted(len(decisions.repeated), 'decision')} that the lake already held.")


def _print_table(decisions: Sequence[Mapping[str, Any]], did: str) -> None:
    print(printing.table(_SHOWN, [[each[name] for name in _SHOWN] for each in decisions]))
    print(f"\n{did} {counted(len(decisions), 'decision')}.")
