"""`kafka-lab course new`: writes a small course that works, for a team to change."""

import json
import re
from pathlib import Path
from string import Template

from kafka_lab.course import tracked_files
from kafka_lab.course.manifest import new_id
from kafka_lab.course.tracked_files import Content
from kafka_lab.errors import BadInput
from kafka_lab.runtime.course_folder import MANIFEST

_TEMPLATE = Path(__file__).with_name("template")


def write(folder: Path) -> None:
    title = " ".join(folder.resolve().name.split())[:200]
    name = "-".join(re.findall(r"\w+", title.lower()))[:60] or "course"
    files = tracked_files.contents(_TEMPLATE)
    values = {"name": name, "id": new_id(), "title": title}
    quoted = {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}
    files[MANIFEST] = Content(Template(files[MANIFEST].data.decode()).substitute(quoted).encode(errors="replace"))
    files[".gitignore"] = Content(f"/{name}-lessons/\n/lessons/programs/\n.ipynb_checkpoints/\n".encode())
    try:
        if folder.exists() and any(each.name != ".git" for each in folder.iterdir()):
            raise BadInput(f"{folder} exists and is not empty. Give the course a new folder.")
        for file, content in files.items():
            tracked_files.write(folder / file, content)
    except OSError as error:
        raise BadInput(f"Cannot write to {folder}: {error.strerror}.") from None
