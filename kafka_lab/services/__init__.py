"""Trying a real service, in any language, under the faults of the lab."""
