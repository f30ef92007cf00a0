"""Prints the id of each record in a topic: python topic_reader.py BOOTSTRAP_SERVERS TOPIC

It is a program of its own because kafka-python's close() leaks a socket that has a request waiting to be sent. The
warning for that would fail whichever test is running when the garbage is collected.
"""

import json
import sys
from contextlib import closing

from kafka import KafkaConsumer, TopicPartition


def main(bootstrap_servers, topic):
    with closing(KafkaConsumer(bootstrap_servers=bootstrap_servers, fetch_max_wait_ms=50)) as consumer:
        partitions = [TopicPartition(topic, number) for number in consumer.partitions_for_topic(topic)]
        consumer.assign(partitions)
        consumer.seek_to_beginning()
        ends = consumer.end_offsets(partitions)
        while any(consumer.position(each) < ends[each] for each in partitions):
            for records in consumer.poll(100).values():
                for record in records:
                    print(json.loads(record.value)["id"])


if __name__ == "__main__":
    main(*sys.argv[1:])
