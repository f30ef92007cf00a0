"""Command lines for Kafka's own tools, pointed at this lab and at nothing else."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from kafka_lab.errors import BadInput, did_you_mean
from kafka_lab.runtime import directories
from kafka_lab.runtime.progress import Progress

if TYPE_CHECKING:
    from kafka_lab.runtime.releases import Feature

_PACKAGE = "org.apache.kafka.tools"
TOOLS = {
    "topics": f"{_PACKAGE}.TopicCommand",
    "consumer-groups": f"{_PACKAGE}.consumer.group.ConsumerGroupCommand",
    "share-groups": f"{_PACKAGE}.consumer.group.ShareGroupCommand",
    "console-producer": f"{_PACKAGE}.ConsoleProducer",
    "console-consumer": f"{_PACKAGE}.consumer.ConsoleConsumer",
    "console-share-consumer": f"{_PACKAGE}.consumer.ConsoleShareConsumer",
    "dump-log": f"{_PACKAGE}.DumpLogSegments",
    "get-offsets": f"{_PACKAGE}.GetOffsetShell",
    "configs": f"{_PACKAGE}.ConfigCommand",
    "log-dirs": f"{_PACKAGE}.LogDirsCommand",
    "leader-election": f"{_PACKAGE}.LeaderElectionCommand",
    "transactions": f"{_PACKAGE}.TransactionsCommand",
    "metadata-quorum": f"{_PACKAGE}.MetadataQuorumCommand",
}
_EARLIER_CLASSES = {
    ("3.9", "console-producer"): "kafka.tools.ConsoleProducer",
    ("3.9", "dump-log"): "kafka.tools.DumpLogSegments",
    ("3.9", "configs"): "kafka.admin.ConfigCommand",
}
_NEEDS: dict[str, "Feature"] = {"share-groups": "share-groups", "console-share-consumer": "share-groups"}
_ELSEWHERE = (
    "bootstrap-server",
    "bootstrap-controller",
    "broker-list",
    "command-config",
    "consumer.config",
    "producer.config",
    "zookeeper",
)


def command_line(tool: str, arguments: Sequence[str], progress: Progress | None = None) -> list[str]:
    """Starts the cluster if the tool needs it, and takes the tool from that cluster's release.

    `kafka-topics.sh` is as good a name as `topics`.
    """
    from kafka_lab.runtime import jars, java  # Every command imports this module, for the help of `tool`.
    from kafka_lab.supervisor import client as supervisor

    name = tool.removeprefix("kafka-").removesuffix(".sh")
    if name not in TOOLS:
        raise BadInput(f"There is no tool {tool!r}.{did_you_mean(name, TOOLS)} It can be {', '.join(TOOLS)}.")
    for argument in arguments:
        if _points_elsewhere(argument):
            raise BadInput(f"Leave out {argument}: these tools talk only to the lab, which gives them its address.")
    if name == "dump-log":
        arguments = _with_segments(arguments)
    release = supervisor.release()
    if name in _NEEDS:
        release.require(_NEEDS[name], f"The tool {name}")
    class_path = jars.fetch(release.tool_jars, progress)
    if name != "dump-log" and arguments and not {"--help", "-h", "--version"} & set(arguments):
        with supervisor.connect(progress) as connection:
            arguments = ["--bootstrap-server", connection.bootstrap_servers, *arguments]
    return java.command_line(class_path, _EARLIER_CLASSES.get((release.name, name), TOOLS[name]), *arguments)


def _points_elsewhere(argument: str) -> bool:
    """Kafka's tools take an option after one dash too, and take its first letters for the whole."""
    option = argument.partition("=")[0].lstrip("-") if argument.startswith("-") else ""
    shortened = option.startswith(("bo", "z")) or len(option) > len("broker")
    named = shortened and any(known.startswith(option) for known in _ELSEWHERE)
    return named or "bootstrap.servers" in argument or "bootstrap.controllers" in argument


def _with_segments(arguments: Sequence[str]) -> list[str]:
    """Nobody knows where the lab keeps its files, so `--topic`, `--partition` and `--broker` stand in for `--files`."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--topic")
    parser.add_argument("--partition", type=int, default=0)
    parser.add_argument("--broker", type=int, default=1)
    try:
        wanted, rest = parser.parse_known_args(arguments)
    except argparse.ArgumentError as error:
        raise BadInput(f"dump-log: {error}.") from None
    if wanted.topic is None:
        return list(arguments)
    folders = {folder.name: folder for folder in directories.cluster().glob(f"nodes/{wanted.broker}/data/*-*")}
    name = f"{wanted.topic}-{wanted.partition}"
    if name not in folders:
        hint = (
            did_you_mean(name, folders) or " `kafka-lab tool topics --describe` shows which broker has which partition."
        )
        raise BadInput(f"Broker {wanted.broker} has no log {name}.{hint}")
    return ["--files", ",".join(map(str, sorted(folders[name].glob("*.log")))), *rest]
