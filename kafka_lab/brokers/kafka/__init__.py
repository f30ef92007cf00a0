"""The Kafka cluster: its nodes, its topics, and the evidence in its logs."""
