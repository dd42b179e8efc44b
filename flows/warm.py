"""Preloaded by local workers, so that their imports overlap the Prefect server's start."""

import importlib
import logging

from distributed import Worker


def dask_setup(worker: Worker) -> None:
    def load() -> None:
        importlib.import_module("flightlake.flows.fan_out")
        importlib.import_module("flightlake.tasks.staging")

    logging.getLogger("EventsWorker").setLevel(
        logging.ERROR
    )  # It warns when it has a queue at exit.
    worker.executors["default"].submit(load)
