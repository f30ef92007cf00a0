"""The real brokers, as the supervisor runs them."""
