"""Builds the class caches that shorten a JVM's start-up, by putting a throwaway node and clients to work."""

import asyncio
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from confluent_kafka import Consumer, KafkaException, Producer
from filelock import FileLock, Timeout

from kafka_lab.brokers.kafka import properties
from kafka_lab.errors import LabError
from kafka_lab.history.brokers import KAFKA
from kafka_lab.proxy.kafka import KafkaConnection
from kafka_lab.proxy.server import Proxy
from kafka_lab.runtime import jars, java, owners, passwords, releases
from kafka_lab.runtime.ports import HOST, ServerPort
from kafka_lab.runtime.programs import end_of_log
from kafka_lab.runtime.waiting import Met, NotYet, wait_until

BUILD_TIMEOUT_S = 900
"""Seconds for each stage. At low priority on a busy machine, they are slow."""
OLD_ONES_KEPT = 2 * len(releases.RELEASES)
"""Another installation of the lab may share the cache folder."""
_NODES, _INITIALISED, _CLIENTS = "nodes", "initialised", "clients"
"""What `java.class_caches` calls each, and its file in the scratch folder."""


def build(release: releases.Release = releases.LATEST, wait: bool = True) -> None:
    """Does nothing if the caches exist. Without `wait`, also nothing if another process is building them."""
    class_path = jars.fetch(release.node_jars)
    targets = java.class_caches(class_path)
    folder = targets[_NODES].parent
    folder.mkdir(exist_ok=True)
    with suppress(Timeout), FileLock(folder / "lock", timeout=-1 if wait else 0):
        wanted = [name for name, target in targets.items() if not target.exists()]
        if not wanted:
            return
        scratch = folder / "scratch"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(mode=0o700)
        owners.check_kernel()
        try:
            _train(class_path, scratch, wanted)
        except (subprocess.SubprocessError, KafkaException) as error:
            cause = f"exit status {error.returncode}" if isinstance(error, subprocess.CalledProcessError) else error
            raise LabError(
                f"Could not build Java's class cache ({cause}). The lab works without it, but starts more slowly.\n"
                + end_of_log(scratch / "kafka.log")
            ) from error
        for name in wanted:
            for outdated in sorted(folder.glob(f"*{targets[name].suffix}"), key=os.path.getmtime)[:-OLD_ONES_KEPT]:
                outdated.unlink()
            (scratch / name).replace(targets[name])
        shutil.rmtree(scratch)


def _train(class_path: Sequence[Path], scratch: Path, wanted: list[str]) -> None:
    """The node has a password and a proxy, as in a cluster: it loads the same classes, and is as closed to others."""
    with ExitStack() as stack:
        listeners = ("CLIENT", "REPLICATION", "CONTROLLER")
        ports = {listener: stack.enter_context(closing(ServerPort())).number for listener in listeners}
        password = passwords.new()
        properties.write_login(scratch, password)
        front = stack.enter_context(_proxy(ports["CLIENT"], password))
        _run_node(class_path, scratch, wanted, ports, front)


@contextmanager
def _proxy(port: int, password: str) -> Iterator[int]:
    """Runs in a thread, and gives its own port."""
    front: Future[int] = Future()
    done = threading.Event()

    async def serve() -> None:
        proxy = Proxy(lambda event: None, KafkaConnection, password)
        front.set_result(proxy.listen(1, "CLIENT", port))
        await asyncio.to_thread(done.wait)
        proxy.sever(1)
        proxy.listeners[1, "CLIENT"].close()

    thread = threading.Thread(target=asyncio.run, args=[serve()])
    thread.start()
    try:
        yield front.result(BUILD_TIMEOUT_S)
    finally:
        done.set()
        thread.join()


def _run_node(class_path: Sequence[Path], scratch: Path, wanted: list[str], ports: dict[str, int], front: int) -> None:
    alone = {
        "process.roles": "broker,controller",
        "node.id": KAFKA.cluster.controller,
        "broker.session.timeout.ms": BUILD_TIMEOUT_S * 1000,
        "auto.create.topics.enable": "true",
        "offsets.topic.replication.factor": 1,
        "transaction.state.log.replication.factor": 1,
    }
    advertised = ports | {"CLIENT": front}
    settings = properties.for_node(1, KAFKA.cluster.controller, ports, advertised, ports["CONTROLLER"]) | alone
    properties.write(scratch / "server.properties", settings)
    flags = [
        "-Djava.io.tmpdir=.",
        properties.LOGIN_FLAG,
        java.list_initialised_classes("classes.log"),
        *([f"-XX:AOTCacheOutput={_NODES}"] if _NODES in wanted else []),
    ]
    address = f"{HOST}:{front}"
    with (scratch / "kafka.log").open("w") as log:
        formatting = java.command_line(class_path, *properties.FORMAT)
        subprocess.run(formatting, cwd=scratch, stdout=log, stderr=log, check=True)
        command = java.command_line(class_path, *properties.SERVE, flags=flags)
        node = subprocess.Popen(command, cwd=scratch, stdout=log, stderr=log)
        try:
            _warm_up(address, node)
            if _CLIENTS in wanted:
                training = [sys.executable, "-m", "kafka_lab.clients.java.training", address, "training", _CLIENTS]
                subprocess.run(training, cwd=scratch, stdout=log, stderr=log, check=True, timeout=BUILD_TIMEOUT_S)
            shutil.copyfile(scratch / "classes.log", scratch / _INITIALISED)  # Without those of the shutdown.
            node.terminate()  # The JVM writes the cache on its way out.
            node.wait(BUILD_TIMEOUT_S)
        finally:
            node.kill()
            node.wait()
    if not all((scratch / name).exists() for name in wanted):
        raise subprocess.SubprocessError("Java wrote none")


def _warm_up(address: str, node: subprocess.Popen[bytes]) -> None:
    common = {"bootstrap.servers": address, "log_level": 0, "reconnect.backoff.max.ms": 200}
    producer = Producer({**common, "transactional.id": "training"})

    def answers() -> Met:
        if node.poll() is not None:
            raise subprocess.SubprocessError("the node exited")
        try:
            producer.list_topics(timeout=1)
        except KafkaException:
            return NotYet("it does not answer")
        return True

    wait_until("the training node", answers, BUILD_TIMEOUT_S)
    producer.init_transactions(BUILD_TIMEOUT_S)
    producer.begin_transaction()
    producer.produce("training", b"{}")
    producer.commit_transaction(BUILD_TIMEOUT_S)
    consumer = Consumer({**common, "group.id": "training", "auto.offset.reset": "earliest"})
    consumer.subscribe(["training"])
    consumer.poll(BUILD_TIMEOUT_S)
    consumer.close()


if __name__ == "__main__":
    os.nice(19)
    build(releases.choose(), wait=False)
