"""A note on disk of each process that a supervisor starts, so that what a killed supervisor left can be ended."""

import signal
from contextlib import suppress
from pathlib import Path

import psutil

from kafka_lab.runtime.waiting import Met, NotYet, wait_until


def note(folder: Path, pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        (folder / f"{pid}.pid").write_text(str(psutil.Process(pid).create_time()))


def forget(folder: Path, pid: int) -> None:
    (folder / f"{pid}.pid").unlink(missing_ok=True)


def end_all(folder: Path) -> bool:
    """Kills the noted processes with their children, and says whether there were any."""
    notes = list(folder.glob("*.pid"))
    processes: list[psutil.Process] = []
    for path in notes:
        with suppress(psutil.Error, OSError, ValueError):
            process = psutil.Process(int(path.stem))
            # Process ids are reused. The start time tells ours from a stranger's, give or take a corrected clock.
            if abs(process.create_time() - float(path.read_text())) < 2:
                process.send_signal(signal.SIGSTOP)  # It must start no child between the next two steps.
                processes += [process, *process.children(recursive=True)]
    kill(processes)
    for path in notes:
        path.unlink(missing_ok=True)
    return bool(processes)


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()

    def all_ended() -> Met:
        alive = [process.pid for process in processes if is_alive(process)]
        return not alive or NotYet(f"{alive[0]} is alive")

    wait_until("the cluster's processes to end", all_ended)


def is_alive(process: psutil.Process) -> bool:
    """Linux shows a zombie once the main thread has ended, but locks and ports are held until the last thread has."""
    try:
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.NoSuchProcess:
        return False
