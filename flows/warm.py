"""Preloaded by local workers, so that their imports overlap the Prefect server's start."""

import importlib

from distributed import Worker


def dask_setup(worker: Worker) -> None:
    def load() -> None:
        importlib.import_module("flightlake.flows.fan_out")
        importlib.import_module("flightlake.tasks.staging")

    worker.executors["default"].submit(load)
