"""The one process of a lab home that owns the brokers, and how other processes talk to it."""
