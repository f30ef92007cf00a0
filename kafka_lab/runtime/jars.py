"""Gets the jars that the files `jars*.txt` list. A jar enters the cache only once its SHA-256 sum is checked."""

import hashlib
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal, NamedTuple

from kafka_lab.errors import BadInput, LabError
from kafka_lab.runtime import directories
from kafka_lab.runtime.progress import Progress
from kafka_lab.runtime.scratch import scratch_folder

Use = Literal[
    "client", "node", "tools", "node-3.9", "tools-3.9", "metrics", "diagrams", "compiler", "spring", "streams", "all"
]
_NEEDS = {
    "client": ("client",),
    "node": ("client", "node"),
    "tools": ("client", "node", "tools"),
    "node-3.9": ("node-3.9",),
    "tools-3.9": ("node-3.9", "tools-3.9"),
    "metrics": ("metrics",),
    "diagrams": ("diagrams",),
    "compiler": ("compiler",),
    "spring": ("spring",),
    "streams": ("streams",),
    "all": ("client", "node", "tools", "metrics", "diagrams", "compiler", "spring", "streams"),
}
_TITLES = {
    "client": "Kafka's Java client",
    "node": "Kafka",
    "tools": "Kafka's tools",
    "node-3.9": "Kafka 3.9",
    "tools-3.9": "Kafka 3.9 and its tools",
    "metrics": "the JMX exporter",
    "diagrams": "Mermaid, which draws the lessons' diagrams",
    "compiler": "a Java compiler",
    "spring": "Spring Boot",
    "streams": "Kafka Streams",
    "all": "Kafka, its tools and the examples' libraries",
}
_REASONS = {
    "RuntimeError": "the server does not have it, or refuses it",
    "ConnectionError": "the server cannot be reached",
    "ProxyError": "the proxy cannot be reached, or refuses",
    "SSLError": "the server's certificate is not trusted (REQUESTS_CA_BUNDLE can name your organisation's)",
}


class Jar(NamedTuple):
    use: str
    group: str
    artifact: str
    version: str
    sha256: str
    size: int

    @property
    def name(self) -> str:
        return f"{self.artifact}-{self.version}.jar"


def listed(use: Use) -> list[Jar]:
    """Each once, though several uses may list it."""
    jars: dict[str, Jar] = {}
    for file in sorted(Path(__file__).parent.glob("jars*.txt"), key=lambda file: file.stem):
        for line in file.read_text(encoding="utf-8").splitlines()[1:]:
            needed_by, coordinates, sha256, size = line.split()
            if needed_by in _NEEDS[use]:
                group, artifact, version = coordinates.split(":")
                jars.setdefault(coordinates, Jar(needed_by, group, artifact, version, sha256, int(size)))
    return list(jars.values())


def missing(use: Use) -> list[Jar]:
    """Those that the cache lacks, or holds a damaged copy of."""
    folder = _folder()
    return [jar for jar in listed(use) if not _is_sound(folder / jar.name, jar)]


def are_cached(use: Use) -> bool:
    """Whether the cache has a file for each. This is quick, because it does not check their sums."""
    folder = _folder()
    return all((folder / jar.name).exists() for jar in listed(use))


def fetch(use: Use, progress: Progress | None = None) -> list[Path]:
    """The whole class path for this use. Jars that are missing or damaged are downloaded."""
    if missing(use):
        report = progress or (lambda text, fraction: None)
        text = f"Downloading {_TITLES[use]}"
        report(text, 0.0)
        with arriving() as incoming:
            _download_all(missing(use), incoming, lambda fraction: report(text, fraction))
    folder = _folder()
    return [folder / jar.name for jar in listed(use)]


def arriving() -> AbstractContextManager[Path]:
    """An empty folder for jars that have yet to be checked, which one process has at a time."""
    return scratch_folder(_folder() / "incoming", _folder() / "lock")


def admit(path: Path, jar: Jar) -> bool:
    """Moves a file into the cache, if it is that jar."""
    if sound := _is_sound(path, jar):
        path.replace(_folder() / jar.name)
    return sound


def _folder() -> Path:
    return directories.cache() / "jars"


def _is_sound(path: Path, jar: Jar) -> bool:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == jar.sha256
    except OSError:
        return False


def _download_all(jars: list[Jar], incoming: Path, report: Callable[[float], None]) -> None:
    total, done = sum(jar.size for jar in jars), 0
    pool = ThreadPoolExecutor(8)
    try:
        for download in as_completed([pool.submit(_download, jar, incoming) for jar in jars]):
            done += download.result().size
            report(done / total)
    finally:
        pool.shutdown(cancel_futures=True)


def _download(jar: Jar, incoming: Path) -> Jar:
    from jgo.maven import MavenContext  # Slow to import, and needed only once.

    mirror = os.environ.get("KAFKA_LAB_MAVEN", "").strip().rstrip("/")
    if mirror and not mirror.startswith(("https://", "http://")):
        raise BadInput("KAFKA_LAB_MAVEN must be the address of a Maven mirror, beginning with https:// or http://.")
    maven = MavenContext(repo_cache=incoming, remote_repos={"mirror": mirror} if mirror else None, timeout=30)
    source = "the mirror in KAFKA_LAB_MAVEN" if mirror else "Maven Central"
    try:
        path = maven.project(jar.group, jar.artifact).at_version(jar.version).artifact().resolve()
    except (OSError, RuntimeError) as error:
        name = type(error).__name__
        reason = _REASONS.get(name) or getattr(error, "strerror", None) or name
        raise LabError(
            f"Could not download {jar.name} from {source}: {reason}. Check your connection and run `kafka-lab fetch`. "
            "Behind a firewall, set HTTPS_PROXY, or set KAFKA_LAB_MAVEN to a mirror. See docs/install.md."
        ) from error
    if not admit(path, jar):
        raise LabError(
            f"The download of {jar.name} from {source} is corrupt: its SHA-256 checksum is wrong, so it was discarded. "
            "Run `kafka-lab fetch` to try again, or set KAFKA_LAB_MAVEN to another Maven mirror."
        )
    return jar
