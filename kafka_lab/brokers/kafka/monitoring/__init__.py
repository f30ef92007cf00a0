"""Prometheus and its exporters. They see what an operator would, and never the ledger."""
