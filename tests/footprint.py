"""What a lab holds between two runs, and whether that grows."""

import gc
import sys
from statistics import median

import psutil

from kafka_lab.brokers.kafka.server import RUNS_KEPT
from kafka_lab.runtime import directories
from kafka_lab.supervisor import client as supervisor

ALLOWANCE = 1.15
"""A JVM's memory depends on how long ago a fault restarted it."""
CALLERS_MEMORY = "The caller's memory, MB"
"""Python keeps what its largest round needed, so this is judged only where all rounds are of one size."""


def measure():
    """Histories are left out: they have a bound of their own."""
    gc.collect()
    caller, server = psutil.Process(), psutil.Process(supervisor.status()["supervisor_pid"])
    folder = directories.home() / "cluster"
    replicas = {path for path in folder.glob("nodes/*/data/[!_]*") if path.is_dir()}
    files = [path for path in folder.rglob("*") if path.is_file() and path.parent not in replicas]
    return {
        "Processes": len({*caller.children(recursive=True), server, *server.children(recursive=True)}),
        "Threads of the caller and the supervisor": caller.num_threads() + server.num_threads(),
        "Their open files": caller.num_fds() + server.num_fds(),
        "The runs' topics on disk, deleted ones too": len({path.name.rpartition("-")[0] for path in replicas}),
        "Other files in the cluster's folder": len(files),
        "The caller's Python objects, in thousands": sys.getallocatedblocks() / 1000,
        CALLERS_MEMORY: _megabytes(caller),
        "The supervisor's memory, MB": _megabytes(server),
        "The nodes' memory, MB": sum(map(_megabytes, server.children())),
    }


def growth(footprints, same_size):
    """A table, and what grew. The cluster keeps its last runs' topics, so it is full only after that many."""
    full = footprints[RUNS_KEPT + 1 :]
    if not (third := len(full) // 3):
        return "Too few rounds to tell whether anything grows.", []
    rows = {name: [median(each[name] for each in part) for part in (full[:third], full[-third:])] for name in full[0]}
    judged = [name for name in rows if same_size or name != CALLERS_MEMORY]
    grew = [name for name in judged if rows[name][1] > rows[name][0] * ALLOWANCE]
    lines = [
        f"| {name} | {early:,.0f} | {late:,.0f} |{' GREW' * (name in grew)}" for name, (early, late) in rows.items()
    ]
    return "\n".join(["|  | First third | Last third |", "| --- | --- | --- |", *lines]), grew


def _megabytes(process):
    return process.memory_info().rss / 2**20
