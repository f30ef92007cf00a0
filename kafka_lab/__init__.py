"""Learn how Kafka loses and duplicates messages, on a real local cluster."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kafka_lab.checking.api import check as check
    from kafka_lab.checking.result import Check as Check
    from kafka_lab.errors import AppError as AppError
    from kafka_lab.errors import BadInput as BadInput
    from kafka_lab.errors import LabError as LabError
    from kafka_lab.views.comparison import Comparison as Comparison
    from kafka_lab.views.crash_map import CrashMap as CrashMap
    from kafka_lab.views.handle import Cluster as Cluster
    from kafka_lab.views.handle import start as start
    from kafka_lab.views.playground import playground as playground
    from kafka_lab.views.report import Report as Report
    from kafka_lab.views.running import compare as compare
    from kafka_lab.views.running import crash_map as crash_map
    from kafka_lab.views.running import run as run

# Every worker process imports this package, so a name's module is loaded only when the name is first used.
_HOMES = {
    "AppError": "errors",
    "BadInput": "errors",
    "Check": "checking.result",
    "Cluster": "views.handle",
    "Comparison": "views.comparison",
    "CrashMap": "views.crash_map",
    "LabError": "errors",
    "Report": "views.report",
    "check": "checking.api",
    "compare": "views.running",
    "crash_map": "views.running",
    "playground": "views.playground",
    "run": "views.running",
    "start": "views.handle",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'kafka_lab' has no attribute {name!r}", name=name)
    return getattr(import_module(f"kafka_lab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
