"""The nodes' configuration. Kafka's clocks are shortened so that a failover takes seconds; its rules are untouched."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from kafka_lab.runtime import passwords
from kafka_lab.runtime.ports import HOST

CLUSTER_ID = "a2Fma2EtbGFiLWNsdXN0ZQ"
FORMAT = ("kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", "server.properties")
SERVE = ("kafka.Kafka", "server.properties")
_LOGIN_FILE = "jaas.conf"
LOGIN_FLAG = f"-Djava.security.auth.login.config={_LOGIN_FILE}"

EVERY_NODE = {
    "controller.listener.names": "CONTROLLER",
    "listener.security.protocol.map": "CLIENT:SASL_PLAINTEXT,REPLICATION:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT",
    "sasl.enabled.mechanisms": "PLAIN",
    "sasl.mechanism.controller.protocol": "PLAIN",
    "sasl.mechanism.inter.broker.protocol": "PLAIN",
    "broker.session.timeout.ms": 2000,
    "broker.heartbeat.interval.ms": 400,
    "controller.quorum.append.linger.ms": 1,
    # A broker that starts while it is cut off from the controller must wait for the cure, not give up.
    "initial.broker.registration.timeout.ms": 86_400_000,
    "auto.leader.rebalance.enable": "false",
    "unclean.leader.election.interval.ms": 300,
    "num.network.threads": 1,
    "num.io.threads": 2,
    "background.threads": 2,
    # Registering thousands of MBeans slows the start. These are the kinds that jmx-exporter.yml reads.
    "metrics.jmx.include": "kafka.[a-z]+:type=(ReplicaManager|BrokerTopicMetrics|KafkaController|ControllerStats),.*",
    "metadata.log.segment.bytes": 8_388_608,
    # The controller checks a group's settings against these bounds too.
    "group.min.session.timeout.ms": 500,
    "group.consumer.session.timeout.ms": 7000,
    "group.consumer.min.session.timeout.ms": 2000,
    "group.consumer.heartbeat.interval.ms": 500,
    "group.consumer.min.heartbeat.interval.ms": 500,
    "group.share.session.timeout.ms": 2000,
    "group.share.min.session.timeout.ms": 2000,
    "group.share.heartbeat.interval.ms": 500,
    "group.share.min.heartbeat.interval.ms": 500,
    "group.share.record.lock.duration.ms": 5000,
    "group.share.min.record.lock.duration.ms": 1000,
}

BROKER = {
    "inter.broker.listener.name": "REPLICATION",
    "replica.lag.time.max.ms": 3000,
    "replica.fetch.wait.max.ms": 200,
    "replica.fetch.backoff.ms": 100,
    "replica.socket.timeout.ms": 3000,
    "log.initial.task.delay.ms": 0,
    "log.retention.check.interval.ms": 300,
    "log.cleaner.backoff.ms": 300,
    # A restart sets this clock back, so a broker that is killed in every run would never empty its bin.
    "log.segment.delete.delay.ms": 300,
    "log.cleaner.dedupe.buffer.size": 2_097_152,
    "log.index.size.max.bytes": 65_536,
    "log.flush.offset.checkpoint.interval.ms": 200,
    "log.flush.scheduler.interval.ms": 200,
    # The scheduler's interval is also the default of this one, and would have every log flushed.
    "log.flush.interval.ms": 2**63 - 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.coordinator.threads": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 500,
    "share.coordinator.state.topic.num.partitions": 1,
    "share.coordinator.state.topic.min.isr": 1,
}


class Hosts(NamedTuple):
    listen: str
    proxy: str
    """Where one node finds the proxy in front of another. Clients always find it on loopback."""


ON_LOOPBACK = Hosts(HOST, HOST)


def for_node(
    node: int,
    controller: int | None,
    ports: Mapping[str, int],
    advertised: Mapping[str, int],
    controller_port: int,
    hosts: Hosts = ON_LOOPBACK,
) -> dict[str, object]:
    """`ports` are where the node listens and `advertised` where others look for it, each by the listener's name."""
    return {
        **EVERY_NODE,
        **({} if node == controller else BROKER),
        "node.id": node,
        "process.roles": "controller" if node == controller else "broker",
        # Relative, because Kafka would misread a comma or a letter outside Latin-1 in the home's name.
        "log.dirs": "data",
        "listeners": ",".join(f"{name}://{hosts.listen}:{port}" for name, port in ports.items()),
        "advertised.listeners": ",".join(
            f"{name}://{HOST if name == 'CLIENT' else hosts.proxy}:{port}" for name, port in advertised.items()
        ),
        "controller.quorum.voters": f"{controller}@{hosts.proxy}:{controller_port}",
    }


def write(path: Path, properties: Mapping[str, object]) -> None:
    path.write_text("".join(f"{key}={value}\n" for key, value in properties.items()), encoding="ascii")


def write_login(folder: Path, password: str) -> None:
    """The node asks its callers for this password, and gives it to the nodes that it calls."""
    user, module = passwords.USER, "org.apache.kafka.common.security.plain.PlainLoginModule"
    options = f'username="{user}" password="{password}" user_{user}="{password}"'
    passwords.write(folder / _LOGIN_FILE, f"KafkaServer {{ {module} required {options}; }};\n")
