"""Hands settings to a real client's constructor. There is no broker for it to reach.

As a program it takes the client's name, reads a JSON list of `[role, settings, keys]`, and prints for each either the
values that the client then has for those keys, or the text of what the constructor raised.
"""

import ctypes
import json
import socket
import sys
from functools import partial

import confluent_kafka
import jpype

from kafka_lab.runtime import jars, java


def librdkafka():
    library = ctypes.CDLL(confluent_kafka.cimpl.__file__)
    for name in ("rd_kafka_conf", "rd_kafka_topic_conf_new"):
        getattr(library, name).restype = ctypes.c_void_p
    topic_defaults = ctypes.c_void_p(library.rd_kafka_topic_conf_new())

    def value_of(conf, key):
        text, size = ctypes.create_string_buffer(200), ctypes.c_size_t(200)
        if library.rd_kafka_conf_get(conf, key.encode(), text, ctypes.byref(size)):
            library.rd_kafka_topic_conf_get(topic_defaults, key.encode(), text, ctypes.byref(size))
        return text.value.decode()

    def construct(role, settings, keys):
        # With no per-topic setting at all, it leaves those to the first produce(). This one is at its default.
        per_topic = {"partitioner": "consistent_random"} if role == "producer" else {}
        try:
            client = getattr(confluent_kafka, role.title())({"log_level": 0, **per_topic, **settings})
        except confluent_kafka.KafkaException as error:
            return str(error)
        # The binding has no way to read a setting. Its object begins with librdkafka's handle, which has.
        handle = ctypes.c_void_p.from_address(id(client) + object.__basicsize__)
        values = {key: value_of(ctypes.c_void_p(library.rd_kafka_conf(handle)), key) for key in keys}
        client.close()
        return values

    return construct


def java_client(port):
    flags = (*java.FLAGS, "--enable-native-access=ALL-UNNAMED", "-Dorg.slf4j.simpleLogger.defaultLogLevel=off")
    jpype.startJVM(*flags, jvmpath=str(java.library()), classpath=list(map(str, jars.fetch("client"))))

    def construct(role, settings, keys):
        suffix = "Serializer" if role == "producer" else "Deserializer"
        serializer = f"org.apache.kafka.common.serialization.ByteArray{suffix}"
        needed = {f"{part}.{suffix.lower()}": serializer for part in ("key", "value")}
        needed |= {"bootstrap.servers": f"127.0.0.1:{port}", "metric.reporters": "", "enable.metrics.push": "false"}
        config = jpype.JClass("java.util.HashMap")(needed | settings)
        package = f"org.apache.kafka.clients.{role}"
        try:
            client = jpype.JClass(f"{package}.Kafka{role.title()}")(config)
        except jpype.JClass("org.apache.kafka.common.KafkaException") as error:
            return str(error.getCause() or error)
        parsed = jpype.JClass(f"{package}.{role.title()}Config")(config).values()
        values = {key: "" if parsed[key] is None else str(parsed[key]) for key in keys}
        if role == "producer":
            values["delivery.timeout.ms"] = str(field(field(client, "accumulator"), "deliveryTimeoutMs"))
        client.close(jpype.JClass("java.time.Duration").ZERO)
        return values

    return construct


def field(instance, name):
    found = instance.getClass().getDeclaredField(name)
    found.setAccessible(True)
    return found.get(instance)


if __name__ == "__main__":
    with socket.socket() as held:  # Java wants an address. This port is taken, and nothing listens on it.
        held.bind(("127.0.0.1", 0))
        construct = {"librdkafka": librdkafka, "java": partial(java_client, held.getsockname()[1])}[sys.argv[1]]()
        json.dump([construct(*each) for each in json.load(sys.stdin)], sys.stdout)
