"""Turns a run of free play into a scenario file whose claim the cluster has confirmed."""
