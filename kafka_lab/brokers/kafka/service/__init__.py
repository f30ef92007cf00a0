"""A user's own service on the cluster: its topics, its commits, and what its dead instances leave behind."""
