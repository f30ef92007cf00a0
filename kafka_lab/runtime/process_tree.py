"""All the processes under one process, which may have put themselves into process groups of their own."""

import os
from collections.abc import Iterable
from contextlib import suppress

import psutil


def descendants(root: psutil.Process) -> list[psutil.Process]:
    try:
        return root.children(recursive=True)
    except psutil.Error:
        return []


def groups_under(root: psutil.Process) -> set[int]:
    groups = set()
    for process in descendants(root):
        with suppress(ProcessLookupError):
            groups.add(os.getpgid(process.pid))
    return groups


def signal_groups(groups: Iterable[int], number: int) -> None:
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group that has only zombies.
            os.killpg(group, number)


def has_socket(root: psutil.Process, port: int) -> bool:
    """Whether a process under `root` has a TCP socket whose own port is this one."""
    for process in descendants(root):
        with suppress(psutil.Error):
            if any(each.laddr and each.laddr.port == port for each in process.net_connections("tcp")):
                return True
    return False
