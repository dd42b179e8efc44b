"""What one run works with: the lake's writer, the run's record, and workers on demand."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from prefect import Task
from prefect.client.schemas.objects import State

from flightlake.errors import FlightlakeError
from flightlake.flows.runtime.interrupts import ctrl_c_restored
from flightlake.flows.runtime.logs import logging_to
from flightlake.flows.runtime.options import RunOptions
from flightlake.flows.runtime.recipients import recipients_of
from flightlake.flows.runtime.task_calls import call_task, edge_from, result_of
from flightlake.flows.runtime.workers import ServerStarted, Workers, start_workers
from flightlake.lake.commit import Writer, open_writer
from flightlake.lake.model_store import ModelStore
from flightlake.lake.runs import RunRecord
from flightlake.tasks.decisions.measuring import measure_decided
from flightlake.tasks.fleet.notices import Recipients, send_failure
from flightlake.tasks.planning.tally import RunTally

logger = logging.getLogger(__name__)


class RunContext:
    def __init__(
        self,
        writer: Writer,
        record: RunRecord,
        options: RunOptions,
        recipients: Recipients,
        stack: ExitStack,
    ) -> None:
        self.writer, self.record, self.options, self._stack = writer, record, options, stack
        self.recipients = recipients
        # The run uses the models that are current as it begins.
        self.pins = ModelStore(writer.store.root).pins()
        self.tally = RunTally()
        # The tasks that the next stage follows in the graph.
        self.last_tasks: list[State] = []

    def call(self, step: Task[..., Any], *arguments: Any, after: Sequence[State] = ()) -> Any:
        """Run a task in this process. It follows `after`, or else the whole of the last stage."""
        state = call_task(step, *arguments, after=after or self.last_tasks)
        same_stage = self.last_tasks if after else []
        self.last_tasks = [*same_stage, edge_from(state)]
        return result_of(state)

    def workers(self, worthwhile: int) -> Workers:
        """As many as the options say, or else this many. They last until the run ends."""
        return self._stack.enter_context(start_workers(self.options, worthwhile))


@contextmanager
def open_run(command: str, lake: str | Path, options: RunOptions) -> Iterator[RunContext]:
    """However the run ends, the run's record in the lake says so."""
    recipients = recipients_of(command)
    with (
        _notifying_of_failure(command, lake, recipients),
        open_writer(lake, measure_decided) as writer,
    ):
        record = RunRecord(writer.store, writer.folder, command)
        try:
            with logging_to(record), _logging_errors(), ctrl_c_restored(), ExitStack() as stack:
                yield RunContext(writer, record, options, recipients, stack)
        except ServerStarted:  # The run begins again as a flow run, with a record of its own.
            record.discard()
            raise
        except KeyboardInterrupt:
            record.end("interrupted")
            raise
        except Exception as error:
            record.run.problems = [str(error) or repr(error)]
            record.end("failed")
            raise
        record.end("incomplete" if record.run.problems else "done")


@contextmanager
def _notifying_of_failure(command: str, lake: str | Path, recipients: Recipients) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        send_failure(lake, recipients, command, str(error) or repr(error))
        raise


@contextmanager
def _logging_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Our own errors say all that there is to say. Any other is a bug.
        logger.error("The run failed: %s", error, exc_info=not isinstance(error, FlightlakeError))
        raise
