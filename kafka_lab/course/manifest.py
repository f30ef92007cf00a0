"""A course's manifest, as it is written. docs/your-own-course.md describes it."""

import re
import secrets
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from kafka_lab.errors import BadInput
from kafka_lab.runtime import servers
from kafka_lab.scenarios.fields import AtKey, Model, listed, one_of

FORMAT = 1
NAME = r"\w[\w-]{0,59}"


def new_id() -> str:
    return secrets.token_hex(4)


def _name(text: str) -> str:
    if not re.fullmatch(NAME, text):
        raise BadInput(f"{text[:80]!r} cannot be a name. Use at most 60 letters, digits, `-` and `_`, and no spaces.")
    return text


def _line(text: str) -> str:
    return " ".join(text.split())


Name = Annotated[str, AfterValidator(_name)]
Line = Annotated[str, AfterValidator(_line)]


class LessonEntry(Model):
    short = "title"
    title: Annotated[Line, Field(min_length=1, max_length=200)]
    minutes: int = Field(default=15, ge=1, le=1000)
    covers: Line = ""
    server: Annotated[str, one_of("server", servers.TITLES)] = ""
    """The program that it needs beside Kafka."""


class PathEntry(Model):
    short = "lessons"
    title: Line = ""
    advice: Line = ""
    lessons: Annotated[tuple[str, ...], BeforeValidator(listed), Field(min_length=1)]


class Manifest(Model):
    format: int = Field(default=FORMAT, ge=1)
    name: Name
    id: Name
    title: Annotated[Line, Field(max_length=200)] = ""
    lessons: dict[Name, LessonEntry] = Field(default={})
    paths: dict[Name, PathEntry] = Field(default={})

    @model_validator(mode="before")
    @classmethod
    def _has_an_id(cls, data: Any) -> Any:
        if isinstance(data, dict) and not any(str(key).lower() == "id" for key in data):
            raise AtKey("name", f"id is missing. It keeps this course's progress apart. Add the line `id: {new_id()}`.")
        return data
