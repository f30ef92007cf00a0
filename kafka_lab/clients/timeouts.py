"""confluent-kafka's timeouts: seconds, with a negative number or None for no limit."""

import math
import time
from collections.abc import Iterator


def seconds(timeout: float | None) -> float:
    """confluent-kafka's documentation gives None as a default, but its methods take only -1."""
    return -1 if timeout is None or timeout < 0 else timeout


def slices(timeout: float | None, longest: float = math.inf) -> Iterator[float]:
    """The time for each try of a call, until the timeout has passed. There is always a first try."""
    left = math.inf if timeout is None or timeout < 0 else timeout
    deadline = time.monotonic() + left
    while True:
        yield -1 if min(left, longest) == math.inf else min(left, longest)
        left = deadline - time.monotonic()
        if left < 0.001:  # The clients count in whole milliseconds.
            return
