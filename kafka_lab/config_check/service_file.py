"""A first service file for `kafka-lab try`, from what the check has read. It has names, and no value of the files."""

import json
import re
from collections.abc import Iterator

from kafka_lab.config_check.configuration import Configuration
from kafka_lab.config_check.parts import CLIENT_ROLES, ConfigEntry, Part
from kafka_lab.config_check.placeholders import variable
from kafka_lab.config_check.syntax.lines import variable_name
from kafka_lab.config_check.trials import BASELINE
from kafka_lab.config_check.vocabulary import masked, normalized

INTRODUCTION = (
    "Files do not show when your code commits, or what it does with an error. `kafka-lab try` runs the service itself "
    "under faults. Save this as service.yaml, correct the lines that have a comment, and run "
    "`kafka-lab try service.yaml`."
)
_RUN = {
    "spring": "[java, -jar, target/service.jar]",
    "quarkus": "[java, -jar, target/quarkus-app/quarkus-run.jar]",
    "micronaut": "[java, -jar, target/service.jar]",
    "dotnet": "[dotnet, run, --no-build]",
    "python": "[python, service.py]",
    "": "[./service]",
}
_ADDRESS = {"spring": "SPRING_KAFKA_BOOTSTRAP_SERVERS", "dotnet": "Kafka__BootstrapServers"}
_VALUES = {
    "bootstrapservers": "${bootstrap_servers}",
    "brokers": "${bootstrap_servers}",
    "securityprotocol": "PLAINTEXT",
}
"""By the end of a key's name. The lab's cluster has no TLS and no SASL."""
_MOST = 20
_MESSAGE = """'{"id": "${uuid}"}'"""


def draft(config: Configuration) -> str | None:
    clients = [config.parts[role] for role in CLIENT_ROLES if role in config.settings]
    if not clients:
        return None
    framework = next(filter(None, (part.framework for part in clients)), "")
    lines = [f"run: {_RUN[framework]}  # the command that starts your service"]
    lines += ["env:  # make sure that these point your service at the lab, and away from real systems"]
    lines += _variables(config, framework)
    topics = {part.role: _topic(config, part) for part in clients}
    if topics.get("producer") == topics.get("consumer"):
        del topics["producer"]
    if "consumer" in topics:
        lines += ["input:", f"  topic: {_named(topics['consumer'], 'reads')}"]
        lines += [f"  value: {_MESSAGE}  # a message that it accepts, with ${{uuid}} as its id"]
    else:
        lines += ['  PORT: "${port}"  # the variable for the port that it listens on', "input:", "  http:"]
        lines += ['    url: "http://127.0.0.1:${port}/messages"  # a request that makes it send a message']
        lines += [f"    body: {_MESSAGE}  # with ${{uuid}} as the message's id"]
    if "producer" in topics:
        lines += ["effects:", "  sent:", f"    topic: {_named(topics['producer'], 'writes')}"]
    else:
        lines += [
            "effects:",
            '  done: {file: "${scratch}/done.txt"}  # where its results are: a file, a topic or a table',
        ]
    return "\n".join([*lines, *_topic_settings(config, topics.get("producer") or topics["consumer"])]) + "\n"


def _topic(config: Configuration, part: Part) -> str:
    described = config.parts["topic"].name if "topic" in config.parts else ""
    is_alone = sum(role in config.settings for role in CLIENT_ROLES) == 1
    name = part.topic or (described if is_alone and described not in ("topic", "default") else "")
    is_a_name = re.fullmatch(r"(?!__|line-\d|\.+$)[\w.-]+", name, re.ASCII)
    return name if is_a_name else f"your-{'input' if part.role == 'consumer' else 'output'}"


def _named(topic: str, verb: str) -> str:
    return f"{topic}  # the topic that it {verb}" if topic in ("your-input", "your-output") else json.dumps(topic)


def _variables(config: Configuration, framework: str) -> list[str]:
    """One for each key that has an address, because a more specific key would win over a general one."""
    variables: dict[str, str] = {}
    by_hand = []
    for entry in config.found.entries:
        plain = normalized(entry.name)
        value = next((value for end, value in _VALUES.items() if plain.endswith(end)), "")
        if value and (plain.endswith("bootstrapservers") or "kafka" in plain):
            if name := _variable(entry, framework):
                variables[name] = value
            elif value != "PLAINTEXT":
                by_hand.append(
                    f"  # Add what overrides the address at {entry.where}, or the service will use that one."
                )
    if "${bootstrap_servers}" not in variables.values():
        variables[_ADDRESS.get(framework, "KAFKA_BOOTSTRAP_SERVERS")] = "${bootstrap_servers}"
    return [f"  {name}: {value}" for name, value in variables.items()][:_MOST] + by_hand[:_MOST]


def _variable(entry: ConfigEntry, framework: str) -> str:
    """Empty if no variable can override the key, or if its name has a word that the check does not show."""
    if entry.variable and variable(entry.name) == entry.name:
        return entry.name
    if masked(entry.name) != entry.name or framework in ("", "python"):
        return ""
    name = re.sub(r"^%[^.]*\.", "", entry.name)
    return name.replace(".", "__") if framework == "dotnet" else variable_name((name,))


def _topic_settings(config: Configuration, topic: str) -> Iterator[str]:
    """Those that the lab's three brokers can have."""
    values = {key: config.value(f"topic.{key}") for key in BASELINE["topic"]}
    known = [f"{key}: {value}" for key, value in values.items() if value in ("1", "2", "3", "true", "false")]
    is_that_one = "topic" not in config.parts or config.parts["topic"].name in (topic, "topic")
    if known and is_that_one:
        yield from ("topics:", f"  {json.dumps(topic)}: {{{', '.join(known)}}}")
