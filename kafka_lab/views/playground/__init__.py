"""The playground: switches, fault buttons and a live picture of a run on the real cluster."""
