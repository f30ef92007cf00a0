"""Starts Prometheus, and loads the JMX exporter into each node.

The exporter goes into a JVM that is already running. So no node has to restart, and each keeps its class cache, which a
`-javaagent` flag would void. Prometheus and the exporters want a password, and are reached through a `gateway`.
"""

import asyncio
import json
import logging
import re
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path

import bcrypt

from kafka_lab.brokers.kafka.cluster import KafkaCluster
from kafka_lab.brokers.kafka.monitoring import gateway, prometheus
from kafka_lab.brokers.kafka.monitoring.exporter import Exporter
from kafka_lab.brokers.kafka.nodes.process import ProcessNode
from kafka_lab.brokers.server import START_TIMEOUT_S
from kafka_lab.errors import LabError
from kafka_lab.runtime import jars, passwords
from kafka_lab.runtime.ports import HOST, ServerPort
from kafka_lab.runtime.programs import Program
from kafka_lab.runtime.waiting import Met, NotYet, async_wait_until

_KEPT = "2h"
_HASH_ROUNDS = 4
"""The fewest that bcrypt allows. A random password of this length needs no slow hash."""


class Monitoring:
    def __init__(self, folder: Path, cluster: KafkaCluster, runs: Sequence[Collection[str]]) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        self._folder, self._cluster = folder, cluster
        self.exporter = Exporter(cluster, runs)
        self._password = passwords.new()
        self._ports = {node: ServerPort() for node in cluster.spec.nodes}
        self._port = ServerPort()
        self._targets = {node: gateway.to_server(port.number, self._password) for node, port in self._ports.items()}
        self._gateway = gateway.to_server(self._port.number, self._password)
        self._server = Program("Prometheus", folder / "prometheus.log")
        self._exporting: dict[int, int | None] = {}
        """By node, the process that has the exporter."""
        self._starting = asyncio.Lock()
        cluster.on_serving = lambda node: cluster.in_background(self._export_again(node))

    @property
    def url(self) -> str | None:
        return f"http://{HOST}:{self._gateway.port}" if self._server.pid else None

    async def start(self, program: Path) -> None:
        """Returns when Prometheus has scraped every node that is serving."""
        async with self._starting:
            if not self._server.pid:
                for listener in (self._gateway, self.exporter.listener, *self._targets.values()):
                    listener.accept()
                self._configure()
                web = [f"--web.listen-address={HOST}:{self._port.number}", "--web.config.file=web.yml"]
                storage = ["--storage.tsdb.path=data", f"--storage.tsdb.retention.time={_KEPT}"]
                await self._server.start([program, *web, *storage])
            await asyncio.gather(*map(self._export, self._serving()))
            await async_wait_until("Prometheus to scrape the nodes", self._scraped, START_TIMEOUT_S, interval=0.1)

    def _serving(self) -> list[int]:
        return [id for id, handle in self._cluster.handles.items() if handle.serving and not handle.frozen]

    async def _export(self, node: int) -> None:
        process = self._cluster.handles[node].node
        assert isinstance(process, ProcessNode)
        if self._exporting.get(node) != process.pid:
            pid = self._exporting[node] = process.pid
            (agent,) = await asyncio.to_thread(jars.fetch, "metrics")
            port = self._ports[node]
            port.unlock()
            problem = await process.load_agent(agent, f"{HOST}:{port.number}", self._agent_settings())
            if process.pid == pid:  # Otherwise the node's next process may need the port.
                port.lock()
            if problem and process.pid == pid:
                del self._exporting[node]
                raise LabError(f"The JMX exporter did not load into {process.name}: {problem}")

    def _agent_settings(self) -> str:
        login = {"authentication": {"basic": {"username": passwords.USER, "password": self._password}}}
        rules = (prometheus.FILES / "jmx-exporter.yml").read_text(encoding="utf-8")
        return f"{rules}httpServer: {json.dumps(login)}\n"

    async def _export_again(self, node: int) -> None:
        try:
            await self._export(node)
        except LabError:
            logging.exception("A node has no metrics")

    async def _scraped(self) -> Met:
        self._server.check()
        try:
            answer = await asyncio.to_thread(prometheus.ask, self.url or "", "query", query="up == 1")
        except LabError as error:
            return NotYet(str(error))
        scraped = {series["metric"].get("node") for series in answer["result"]}
        wanted = [None, *map(str, self._serving())]
        return scraped.issuperset(wanted) or NotYet(f"it has scraped only {len(scraped)} of {len(wanted)} targets")

    def _configure(self) -> None:
        nodes = [
            {
                "targets": [f"{HOST}:{target.port}"],
                "labels": {
                    "node": str(node),
                    "role": "controller" if node == self._cluster.controller else "broker",
                    "instance": "controller" if node == self._cluster.controller else f"broker-{node}",
                },
            }
            for node, target in self._targets.items()
        ]
        every = f"{prometheus.SCRAPE_SECONDS * 1000:.0f}ms"
        settings = {
            "global": {"scrape_interval": every, "scrape_timeout": every, "evaluation_interval": every},
            "rule_files": ["alerts.yml"],
            "scrape_configs": [
                {"job_name": "kafka", "static_configs": nodes, "params": {"name[]": _nodes_metrics()}},
                {
                    "job_name": "kafka-clients",
                    "static_configs": [{"targets": [f"{HOST}:{self.exporter.listener.port}"]}],
                },
            ],
        }
        (self._folder / "prometheus.yml").write_text(json.dumps(settings, indent=2))
        hashed = bcrypt.hashpw(self._password.encode(), bcrypt.gensalt(_HASH_ROUNDS)).decode()
        passwords.write(self._folder / "web.yml", json.dumps({"basic_auth_users": {passwords.USER: hashed}}))
        rules = (prometheus.FILES / "alerts.yml").read_text(encoding="utf-8")
        (self._folder / "alerts.yml").write_text(prometheus.on_lab_clock(rules), encoding="utf-8")


def _nodes_metrics() -> list[str]:
    """Those that the dashboard shows. The exporter's own, about the JVM, would double the cost of each scrape."""
    dashboard = (prometheus.FILES / "grafana/dashboards/kafka.json").read_text(encoding="utf-8")
    return sorted(set(re.findall(r"kafka_(?:server|controller)_\w+", dashboard)))
