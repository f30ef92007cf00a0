import asyncio

import pytest

from kafka_lab.runtime.waiting import NotYet, TimedOut, async_wait_until, wait_until


def test_a_timeout_says_what_was_awaited_and_what_was_seen():
    with pytest.raises(TimedOut, match="Waited 0 s for a leader, but there is none"):
        wait_until("a leader", lambda: NotYet("there is none"), timeout=0)


def test_the_wait_ends_when_the_condition_holds():
    sights = [True, NotYet("one is left"), NotYet("two are left")]

    async def condition():
        return sights.pop()

    asyncio.run(async_wait_until("the end", condition, interval=0))
    assert sights == []
