"""Commands whose every descendant can be found again, by a mark in its environment."""

import os
import subprocess
import time
import uuid
from contextlib import suppress

import psutil
from lakes import COMMAND


def marked(mark):
    def has_mark(process):
        with suppress(psutil.Error):
            return process.environ().get("TEST_MARK") == mark

    return list(filter(has_mark, psutil.process_iter()))


def start(*arguments, program=COMMAND, **variables):
    mark = uuid.uuid4().hex
    environment = os.environ | variables | {"TEST_MARK": mark}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [program, *map(str, arguments)]
    return subprocess.Popen(command, env=environment, start_new_session=True, **pipes), mark


def left_running(mark):
    deadline = time.monotonic() + 20
    while marked(mark) and time.monotonic() < deadline:
        time.sleep(0.2)
    return marked(mark)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.1)
    return result
