import os
import subprocess
import sys

WATCH_NUMPY = """
import os, sys
def note(event, arguments):
    if event == "import" and arguments[0].startswith("numpy"):
        print(os.environ.get("OPENBLAS_NUM_THREADS"), flush=True)
        os._exit(0)
sys.addaudithook(note)
import triagedesk.cli.main, numpy
"""


def test_the_command_limits_numpy_to_one_thread_before_anything_imports_it():
    unset = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
    command = [sys.executable, "-c", WATCH_NUMPY]
    assert subprocess.check_output(command, env=unset, text=True) == "1\n"
