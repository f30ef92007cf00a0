"""Ends an app as a service is ended: by the signal that it handles, or as Ctrl-C does, and then as Python exits."""

import atexit
import os
import signal
import threading
import time
from collections.abc import Callable
from typing import NoReturn

from kafka_lab.clients.activity import Activity, Stop
from kafka_lab.clients.holding import LAB_THREAD, app_threads

HANDLER_SECONDS = 10
"""An app that still polls this long after its signal is stopped like any other."""
_AWAY_SECONDS = 1


def prepare() -> None:
    """On the main thread, before the app starts. What libraries have registered so far is not the app's."""
    atexit._clear()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGUSR1, _raise_stop)


def interrupt_consumer(activity: Activity) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        if callable(handler := signal.getsignal(number)) and handler is not signal.default_int_handler:
            break
    else:
        if activity.polling_thread is threading.main_thread():
            activity.stopping.set()
            return
        number = signal.SIGUSR1
    signal.pthread_kill(threading.main_thread().ident or os.getpid(), number)
    timer = threading.Timer(HANDLER_SECONDS, activity.stopping.set)
    timer.name, timer.daemon = f"{LAB_THREAD} stop", True
    timer.start()


def finish(activity: Activity, unfinished: Callable[[], bool]) -> None:
    """Python waits for threads that are no daemons. One that waits for work for ever is not worth waiting for."""
    while any(not thread.daemon for thread in app_threads()):
        if activity.asked_to_stop:
            activity.stopping.set()
        if not unfinished() and (activity.asked_to_stop or activity.absent_for > _AWAY_SECONDS):
            break
        try:
            time.sleep(0.02)
        except Stop:
            continue
    signal.signal(signal.SIGUSR1, signal.SIG_IGN)
    atexit._run_exitfuncs()


def _raise_stop(*_: object) -> NoReturn:
    raise Stop
