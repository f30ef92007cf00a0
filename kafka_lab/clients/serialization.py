"""Gets an app, the lab's or a learner's, into a worker."""

import base64
import inspect
import io
import linecache
import marshal
import pickle
import pkgutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import CodeType
from typing import Any

import cloudpickle

from kafka_lab.clients import apps
from kafka_lab.clients.profiles.profile import ClientProfile
from kafka_lab.clients.registry import PROFILES
from kafka_lab.errors import BadInput

App = Callable[..., object]


@dataclass(frozen=True)
class SerializedApp:
    name: str
    extras: tuple[str, ...]
    payload: str


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Keeps what a traceback needs: each function's file name, which cloudpickle drops, and the lines of its cell."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.sources: dict[str, list[str]] = {}

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, type) and value.__module__ == "cimpl":
            # confluent-kafka's classes name a module that cannot be imported, so cloudpickle would try to copy them.
            return pkgutil.resolve_name, (f"confluent_kafka:{value.__name__}",)
        if not isinstance(value, CodeType):
            return super().reducer_override(value)
        self.sources[value.co_filename] = linecache.getlines(value.co_filename)
        return marshal.loads, (marshal.dumps(value),)


def serialize(app: str | App, role: str, client: str) -> SerializedApp:
    """Raises BadInput for a function that could not be called or sent."""
    function = apps.named(app) if isinstance(app, str) else app
    extras = extra_parameters(function, role, PROFILES[client])
    pickler = _Pickler(pickled := io.BytesIO())
    try:
        pickler.dump(function)
    except (TypeError, ValueError, pickle.PicklingError) as error:
        raise BadInput(
            f"{role}_app cannot be sent to its worker process: {error}. It uses something made outside it, such as "
            "a connection or a client. Make that inside the function."
        ) from None
    payload = pickle.dumps((sys.path, pickler.sources, pickled.getvalue()))
    name = getattr(function, "__name__", "your own")
    return SerializedApp(name, extras, base64.b64encode(payload).decode())


def deserialize(payload: str) -> App:
    path, sources, pickled = pickle.loads(base64.b64decode(payload))
    sys.path += [entry for entry in path if entry not in sys.path]
    linecache.cache.update({file: (0, None, lines, file) for file, lines in sources.items()})
    app: App = pickle.loads(pickled)
    return app


def extra_parameters(app: object, role: str, profile: ClientProfile) -> tuple[str, ...]:
    """What the app asks for after its first two parameters."""
    first = f"({profile.first_parameter or role}, {'source' if role == 'producer' else 'process'})"
    if not callable(app):
        raise BadInput(f"{role}_app must be a function that takes {first}, not {app!r}.")
    if inspect.iscoroutinefunction(app) or inspect.isgeneratorfunction(app):
        raise BadInput(f"{role}_app must be a plain function, with no async and no yield.")
    offered = profile.extras[role]
    try:
        signature = inspect.signature(app)
        extras = tuple(name for name in list(signature.parameters)[2:] if name in offered)
        signature.bind(None, None, **dict.fromkeys(extras))
    except (TypeError, ValueError) as error:
        raise BadInput(f"{role}_app must take {first}, and then any of {', '.join(offered)}: {error}.") from None
    return extras
