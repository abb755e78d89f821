import os
import time
from functools import partial

import pytest

from cudalint.api import workers

pytestmark = pytest.mark.parametrize("run", [workers.run_forked, workers.run_spawned])


def test_results_keep_their_order_whatever_fails(run):
    tasks = [
        partial(str.upper, "a" * 200_000),
        partial(os._exit, 3),
        partial(int, "x"),
        partial(abs, -4),
    ]
    large, crashed, raised, last = run(tasks, 2)
    assert (large, last) == ("A" * 200_000, 4)
    assert "crashed" in crashed.cause
    assert raised.cause.startswith("internal error (ValueError")


def test_jobs_after_a_crash_go_on_in_another_process(run):
    first, crashed, last = run([os.getpid, os.abort, os.getpid], 1)
    assert "crashed" in crashed.cause
    assert first != last


def test_a_job_that_hangs_is_stopped(run, monkeypatch):
    monkeypatch.setattr(workers, "TIME_LIMIT", 0.2)
    assert run([partial(time.sleep, 60)], 1) == [workers.Failure("gave up after 0.2 seconds")]
