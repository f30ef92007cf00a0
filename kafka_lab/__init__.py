"""Learn how Kafka loses and duplicates messages, on a real local cluster."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kafka_lab.api.check import check as check
    from kafka_lab.api.cluster import Cluster as Cluster
    from kafka_lab.api.cluster import start as start
    from kafka_lab.api.link_faults import LinkFault as LinkFault
    from kafka_lab.api.playground import playground as playground
    from kafka_lab.api.runs import compare as compare
    from kafka_lab.api.runs import crash_map as crash_map
    from kafka_lab.api.runs import run as run
    from kafka_lab.api.services import try_service as try_service
    from kafka_lab.config_check.result import Check as Check
    from kafka_lab.errors import AppError as AppError
    from kafka_lab.errors import BadInput as BadInput
    from kafka_lab.errors import LabError as LabError
    from kafka_lab.services.result import ServiceResult as ServiceResult
    from kafka_lab.views.comparison import Comparison as Comparison
    from kafka_lab.views.crash_map import CrashMap as CrashMap
    from kafka_lab.views.report import Report as Report

# Every worker process imports this package, so a name's module is loaded only when the name is first used.
_HOMES = {
    "AppError": "errors",
    "BadInput": "errors",
    "Check": "config_check.result",
    "Cluster": "api.cluster",
    "Comparison": "views.comparison",
    "CrashMap": "views.crash_map",
    "LabError": "errors",
    "LinkFault": "api.link_faults",
    "Report": "views.report",
    "ServiceResult": "services.result",
    "check": "api.check",
    "compare": "api.runs",
    "crash_map": "api.runs",
    "playground": "api.playground",
    "run": "api.runs",
    "start": "api.cluster",
    "try_service": "api.services",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'kafka_lab' has no attribute {name!r}", name=name)
    return getattr(import_module(f"kafka_lab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
