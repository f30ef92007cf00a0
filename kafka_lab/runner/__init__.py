"""Plays the steps of a scenario, lets the run settle, and checks claims."""
