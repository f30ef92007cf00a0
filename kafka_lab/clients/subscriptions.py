"""Checks what an app subscribes to. A consumer's verdict is about one topic, so that is all it may read."""

import re

from confluent_kafka import KafkaError, KafkaException

from kafka_lab.clients.job import Job


def check_subscription(job: Job, topics: list[str], patterns: bool = True) -> None:
    """A pattern is tried on the run's topics alone, so that it never picks up an earlier run's or the learner's."""
    if isinstance(topics, str | bytes):
        raise TypeError(f"subscribe() takes a list of topics, such as [{topics!r}].")
    named: set[str] = set()
    for topic in map(str, topics):
        named |= _matches(topic, job) if patterns and topic.startswith("^") else {topic}
    if job.reads not in named:
        raise ValueError(f"This run has no topic {topics!r} to read. Give your app a parameter called topic.")
    if others := sorted(named - {job.reads}):
        raise ValueError(f"A consumer in a run reads {job.reads!r} alone, but {topics!r} also names {others[0]!r}.")


def _matches(pattern: str, job: Job) -> set[str]:
    try:
        return set(filter(re.compile(pattern).match, job.topics.values()))
    except re.error as error:
        raise KafkaException(KafkaError(KafkaError._INVALID_ARG, f"{pattern!r} is no pattern: {error}")) from None
