"""Asks the real clients and the broker which keys they have, and writes kafka_lab/config_check/keys.json.

With --check it only compares. Run it after an upgrade of Kafka or librdkafka.
"""

import ctypes
import json
import re
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import confluent_kafka
import jpype

from kafka_lab.runtime import jars, java
from kafka_lab.scenarios.settings import INT, LONG, SETTINGS

FILE = Path(__file__).parents[1] / "kafka_lab/config_check/keys.json"
ROLES = {"producer": "P", "consumer": "C"}


def librdkafka() -> dict[str, Any]:
    library, libc = ctypes.CDLL(confluent_kafka.cimpl.__file__), ctypes.CDLL(None)
    libc.fopen.restype = ctypes.c_void_p
    with NamedTemporaryFile("r") as table:
        stream = ctypes.c_void_p(libc.fopen(table.name.encode(), b"w"))
        library.rd_kafka_conf_properties_show(stream)
        libc.fclose(stream)
        rows = [[cell.strip() for cell in line.split(" | ")] for line in table if " | " in line]
    keys: dict[str, Any] = {role: {} for role in ROLES}
    for role, letter in ROLES.items():
        for key, who, takes, *rest in rows:
            if who not in (letter, "*") or key in keys[role]:
                continue
            keys[role][key] = None
            if f"{role}.{key}" in SETTINGS:
                kind = re.findall(r"\*Type: ([\w ]+)\*", rest[-1])[0]
                limits = [int(end) for end in takes.split(" .. ")] if " .. " in takes else takes.split(", ")
                keys[role][key] = {"type": kind.split()[0], "takes": limits if takes else []}
    return keys


def java_client() -> dict[str, Any]:
    keys: dict[str, Any] = {role: {} for role in ROLES}
    for role in ROLES:
        definition = jpype.JClass(f"org.apache.kafka.clients.{role}.{role.title()}Config").configDef()
        for key, about in definition.configKeys().items():
            keys[role][str(key)] = _described(about) if f"{role}.{key}" in SETTINGS else None
    return keys


def _described(about: Any) -> dict[str, Any]:
    kind, validator = str(about.type()).lower(), str(about.validator or "")
    takes: list[Any] = re.findall(r"[^\[\], ]+", validator.partition("[")[2])
    if kind in ("int", "long"):
        most = INT if kind == "int" else LONG
        kind, takes = "integer", [int(takes[0]) if takes else -most - 1, most]
    elif kind == "boolean":
        takes = ["true", "false"]
    elif kind == "list":
        takes = []
    elif "case insensitive" in validator:
        kind, takes = "enum", sorted(word.lower() for word in takes)
    return {"type": kind, "takes": takes}


def main() -> None:
    class_path = [str(jar) for jar in jars.fetch("node")]
    flags = (*java.FLAGS, "--enable-native-access=ALL-UNNAMED", "-Dorg.slf4j.simpleLogger.defaultLogLevel=off")
    jpype.startJVM(*flags, jvmpath=str(java.library()), classpath=class_path)
    keys = {
        "librdkafka": librdkafka(),
        "java": java_client(),
        "topic": sorted(map(str, jpype.JClass("org.apache.kafka.storage.internals.log.LogConfig").configNames())),
        "broker": sorted(map(str, jpype.JClass("kafka.server.KafkaConfig").configDef().names())),
    }
    text = json.dumps(keys, indent=1, sort_keys=True) + "\n"
    if "--check" not in sys.argv:
        FILE.write_text(text)
    elif FILE.read_text() != text:
        sys.exit(f"{FILE.name} is not what the clients say. Run scripts/ask_clients.py.")


if __name__ == "__main__":
    main()
