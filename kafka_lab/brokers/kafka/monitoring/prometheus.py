"""Asks Prometheus, and puts rules and queries that were written for production on the lab's quick clock."""

import json
import re
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from kafka_lab.errors import BadInput, LabError

FILES = Path(__file__).parents[3] / "monitoring"
SCRAPE_SECONDS = 0.5


def on_lab_clock(text: str) -> str:
    """Each minute becomes a second."""
    return re.sub(r"\b(\d+)m\b", r"\1s", text)


def ask(url: str, route: str, **arguments: object) -> Any:
    """The `data` of an answer from the HTTP API. No proxy in the environment gets to see the call."""
    try:
        with build_opener(ProxyHandler({})).open(f"{url}/api/v1/{route}?{urlencode(arguments)}", timeout=30) as reply:
            return json.load(reply)["data"]
    except HTTPError as refusal:
        with refusal:
            if refusal.code in (400, 422):
                raise BadInput(f"Prometheus refuses that query: {json.load(refusal)['error']}.") from None
        raise LabError(f"Prometheus answered {refusal.code} {refusal.reason}.") from None
    except OSError as error:
        raise LabError(f"Prometheus does not answer ({error}). `kafka-lab up --metrics` starts it.") from None
