"""With this folder on PYTHONPATH, a supervisor runs Kafka as it ships: its own JVM flags, timeouts and threads."""

import os
import sys
from pathlib import Path

FLAGS = (
    *("-Xmx1G", "-Xms1G", "-server", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20", "-XX:MaxInlineLevel=15"),
    *("-XX:InitiatingHeapOccupancyPercent=35", "-XX:+ExplicitGCInvokesConcurrent", "-Djava.awt.headless=true"),
)
"""Those of kafka-server-start.sh and kafka-run-class.sh."""

NEEDED = ("listener", "sasl.", ".topic.num.partitions", ".log.num.partitions", "min.session.timeout.ms")
"""Parts of the settings that the same clients need: listeners, SASL and the internal topics' sizes."""

if "kafka_lab.brokers.kafka.class_cache" in sys.orig_argv:
    os._exit(0)
if "kafka_lab.supervisor" in sys.orig_argv:
    from kafka_lab.brokers.kafka import properties
    from kafka_lab.brokers.kafka.nodes import node, process
    from kafka_lab.runtime import java

    java.FLAGS = FLAGS
    java.class_cache = lambda jars: Path("no-class-cache")
    java.initialised_classes = lambda jars: Path(os.devnull)  # It exists, so that no node lists its classes.
    process.OWN_JARS_FLAGS = ()
    process.ProcessNode.stand_by = node.Node.stand_by
    for settings in (properties.EVERY_NODE, properties.BROKER):
        for key in [key for key in settings if not any(part in key for part in NEEDED)]:
            del settings[key]
