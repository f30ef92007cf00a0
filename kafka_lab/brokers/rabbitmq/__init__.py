"""A RabbitMQ of the lab's own, which the supervisor starts for the first run that needs it."""
