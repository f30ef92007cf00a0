import fcntl
import subprocess
import sys

import psutil
import pytest

from kafka_lab.runtime import processes
from kafka_lab.runtime.waiting import NotYet, wait_until

ENDS_ITS_MAIN_THREAD = """
import ctypes, os, threading
threading.Thread(target=os.read, args=(0, 1)).start()
ctypes.CDLL(None).pthread_exit(None)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux shows a zombie that still has threads.")
def test_a_process_is_alive_until_its_last_thread_has_let_go_of_its_lock(tmp_path):
    with (tmp_path / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        command = [sys.executable, "-c", ENDS_ITS_MAIN_THREAD]
        child = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[lock.fileno()])
    with child:
        process = psutil.Process(child.pid)
        wait_until("its main thread to end", lambda: process.status() == psutil.STATUS_ZOMBIE or NotYet("it runs"))
        try:
            assert processes.is_alive(process)
        finally:
            processes.kill([process])
        with (tmp_path / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        assert not processes.is_alive(process)
