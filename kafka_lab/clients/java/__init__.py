"""Kafka's own Java clients through JPype, behind the methods of confluent-kafka. Nothing is buffered on the way."""
