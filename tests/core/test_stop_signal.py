import signal
import subprocess
import sys

import pytest

# A handler can run between any two lines, so it hangs if it needs a lock that wait() takes.
SIGNALLED_THROUGHOUT_A_WAIT = """
import signal, sys
from readingsite.core.commands import stop_signal

def signal_at_every_line(frame, event, argument):
    if frame.f_code.co_name == "wait":
        signal.raise_signal(int(sys.argv[1]))
        return signal_at_every_line

stop = stop_signal()
assert not stop.is_set()
sys.settrace(signal_at_every_line)
assert stop.wait(20)
"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_at_any_moment_of_the_wait_ends_it(number):
    command = [sys.executable, "-c", SIGNALLED_THROUGHOUT_A_WAIT, str(number.value)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
