"""pika, the client of RabbitMQ. It has no settings, so these are choices that the lab's apps make."""

from kafka_lab.clients.profiles.profile import ClientProfile


class Pika(ClientProfile):
    name = title = short_title = "pika"
    broker = "rabbitmq"
    adapter = "kafka_lab.clients.rabbitmq.adapter:PikaAdapter"
    first_parameter = "channel"
    parallel_runs = 1  # The lab has one queue at a time.
    defaults = {
        "producer.confirm": "none",
        "producer.mandatory": "false",
        "producer.persistent": "false",
        "consumer.auto.ack": "false",
        "consumer.prefetch": "0",
    }
    nearest = {
        "producer.acks": "producer.confirm",
        "producer.retries": "producer.confirm",
        "producer.transactional.id": "producer.confirm",
        "topic.replication.factor": "queue.type",
        "topic.flush.messages": "producer.persistent",
        "consumer.enable.auto.commit": "consumer.auto.ack",
        "consumer.max.poll.records": "consumer.prefetch",
    }
    extras = {
        "producer": ("batch", "database", "queue", "properties", "mandatory"),
        "consumer": ("database", "queue", "prefetch"),
    }
