"""`kafka-lab course check`: runs a course, and proves what its files state."""
