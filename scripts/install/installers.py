"""The command lines of pip and uv. uv reads none of pip's settings, so it is given those that say where to download."""

import os
from ast import literal_eval
from typing import NamedTuple

from clone import CONSTRAINTS, PYTHON, VENV

_SECTIONS = ("global", "install", ":env:")
"""Each overrides those before it."""
_VARIABLES = {
    "index-url": ("UV_DEFAULT_INDEX",),
    "extra-index-url": ("UV_INDEX",),
    "trusted-host": ("UV_INSECURE_HOST",),
    "proxy": ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"),
    "client-cert": ("SSL_CLIENT_CERT",),
}
"""An address may hold a password, which every user of the machine could read on a command line."""


class Installer(NamedTuple):
    install: list[str]
    build_wheel: list[str]
    """The next argument is the folder for the wheel."""
    env: dict[str, str]
    offline: bool = False


PIP_COMMAND = [str(PYTHON), "-m", "pip", "--disable-pip-version-check", "--no-input"]
PIP = Installer(
    install=[*PIP_COMMAND, "install", "--no-compile", "--constraint", CONSTRAINTS.name],
    build_wheel=[*PIP_COMMAND, "wheel", "--no-deps", ".", "--wheel-dir"],
    env={},
)


def uv_like_pip(config_list: str) -> Installer:
    """`config_list` is what `pip config list` printed."""
    settings = _settings(config_list)
    env = {name: " ".join(settings[key].split()) for key in _VARIABLES.keys() & settings for name in _VARIABLES[key]}
    if links := settings.get("find-links"):
        env["UV_FIND_LINKS"] = ",".join(map(os.path.expanduser, links.split()))
    if bundle := settings.get("cert") or os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE"):
        env["SSL_CERT_DIR" if os.path.isdir(bundle) else "SSL_CERT_FILE"] = os.path.expanduser(bundle)  # noqa: PTH111, PTH112
    # pip looks for a version in every index, and trusts the system's certificates.
    options = ["--no-config", "--python", str(PYTHON), "--index-strategy", "unsafe-best-match", "--system-certs"]
    options += ["--color", "never", *(["--no-cache"] if "no-cache-dir" in settings else [])]
    if offline := settings.get("no-index", "no").lower() in ("1", "y", "yes", "t", "true", "on"):
        options.append("--no-index")
    uv = str(VENV / "bin/uv")
    return Installer(
        install=[uv, "pip", "install", *options, "--constraint", CONSTRAINTS.name],
        build_wheel=[uv, "build", *options, "--wheel", "--out-dir"],
        env=env,
        offline=offline,
    )


def _settings(config_list: str) -> dict[str, str]:
    """Each line is like `global.index-url='https://...'`. To pip, an empty value is no value."""
    lines = [line.partition("=") for line in config_list.splitlines()]
    return {
        key.removeprefix(f"{section}."): value
        for section in _SECTIONS
        for key, _, quoted in lines
        if key.startswith(f"{section}.") and (value := literal_eval(quoted).strip())
    }
