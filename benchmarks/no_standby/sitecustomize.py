"""With this folder on PYTHONPATH, a supervisor starts a new JVM only when a dead node is asked to return."""

import sys

if "kafka_lab.supervisor" in sys.orig_argv:
    from kafka_lab.brokers.kafka.nodes import node, process

    process.ProcessNode.stand_by = node.Node.stand_by
