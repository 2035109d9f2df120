import os
import signal
import time
from contextlib import closing

import psutil
import pytest

from tasks.runtime.workers import Workers


def test_a_job_ends_when_its_caller_is_interrupted(tmp_path):
    """Otherwise it would go on writing a draft whose lock has been given up."""
    caller = os.getpid()

    def job():
        (tmp_path / "pid").write_text(str(os.getpid()))
        os.kill(caller, signal.SIGUSR1)
        time.sleep(60)

    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    with closing(Workers()) as workers:
        try:
            with pytest.raises(KeyboardInterrupt):
                workers.run(job)
        finally:
            signal.signal(signal.SIGUSR1, before)
        assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))
        assert workers.run(lambda: 1 + 1) == 2
