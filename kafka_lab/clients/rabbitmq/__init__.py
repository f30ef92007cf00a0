"""The channel that an app on RabbitMQ is given: pika's methods, with every outcome recorded."""
