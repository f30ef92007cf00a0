"""A lab with no class cache builds one, and never during a run."""

import shutil
from contextlib import suppress

import psutil
import pytest

import kafka_lab as kl
from kafka_lab.api.runs import play
from kafka_lab.runner.plan import make_plan
from kafka_lab.runtime import directories, jars, java, processes
from kafka_lab.runtime.waiting import NotYet, wait_until
from kafka_lab.supervisor import client as supervisor


def training():
    """The builder, and the processes under it."""
    for child in psutil.Process(supervisor.status()["supervisor_pid"]).children():
        with suppress(psutil.Error):
            if "kafka_lab.brokers.kafka.class_cache" in child.cmdline():
                return [child, *child.children(recursive=True)]
    return []


@pytest.mark.full
def test_a_run_ends_the_training_which_begins_again_afterwards(other_home, tmp_path, monkeypatch):
    jars.fetch("node")
    shutil.copytree(directories.cache() / "jars", tmp_path / "cache/jars")
    monkeypatch.setenv("KAFKA_LAB_CACHE", str(tmp_path / "cache"))
    caches = java.class_caches(jars.fetch("node")).values()
    kl.start()
    wait_until("a training node", lambda: len(training()) > 1 or NotYet("there is none"))
    at_work, seen = training(), []

    def look(text, fraction):
        if fraction is not None:
            seen.append([*training(), *filter(processes.is_alive, at_work)])

    assert play(make_plan("leader-dies"), look).counts.lost == 100
    assert seen and not any(seen) and not any(cache.exists() for cache in caches)
    wait_until("the class caches", lambda: all(cache.exists() for cache in caches) or NotYet("one is missing"), 900)
    assert kl.run("leader-dies").counts.lost == 100
