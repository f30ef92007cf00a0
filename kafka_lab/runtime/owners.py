"""Which Unix user has a TCP socket on loopback. A lab talks only to its owner and to root, who can read its files."""

import os
import socket
import struct
import sys
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from kafka_lab.errors import BadInput, LabError

HOST = "127.0.0.1"
ANY_USER = "KAFKA_LAB_ANY_USER"

# See sock_diag(7) and linux/inet_diag.h.
_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST = 4, 20, 1
_HEADER = struct.Struct("=IHH8x")
_QUESTION = struct.Struct("=BB2xi36sIq")
_ENDS = struct.Struct("!HH16s16s")
_ANSWER = struct.Struct("=xB62xII")
_EVERY_STATE = _ANY_COOKIE = -1
_LOOPBACK_INTERFACE = 1
_ESTABLISHED, _FIN_WAIT1, _FIN_WAIT2, _LISTEN = 1, 4, 5, 10
_ROOT = 0

Address = tuple[str, int]


class _Socket(NamedTuple):
    state: int
    uid: int
    inode: int
    """0 once its process has closed it."""


def are_checked() -> bool:
    return sys.platform == "linux" and os.environ.get(ANY_USER, "").strip() != "1"


def check_kernel() -> None:
    """Raises if the lab would have to refuse its own owner, as on WSL 1 and in some sandboxes."""
    if (value := os.environ.get(ANY_USER, "").strip()) not in ("", "0", "1"):
        raise BadInput(f"{ANY_USER} must be 1 or 0, not {value}.")
    if are_checked():
        with (
            socket.create_server((HOST, 0)) as server,
            socket.create_connection(server.getsockname()),
            server.accept()[0] as accepted,
        ):
            if admits(accepted) and listener(server.getsockname()[1]):
                return
        raise LabError(
            "This Linux kernel does not say which user a connection belongs to (it has no sock_diag), so the lab "
            f"cannot keep other users out. If nobody else uses this machine, set {ANY_USER}=1."
        )


def admits(accepted: socket.socket) -> bool:
    """Whether the other end is known to be ours. Ask before sending anything, so that the caller is still waiting."""
    if not are_checked():
        return True
    try:
        caller = _find(accepted.getpeername(), accepted.getsockname())
        accepted.getpeername()  # After a reset this fails, and the socket that was found may be a later one.
    except OSError:
        return False
    if not caller or not _is_trusted(caller.uid):
        return False
    if caller.inode:
        return caller.state in (_ESTABLISHED, _FIN_WAIT1, _FIN_WAIT2)
    return caller.state == _FIN_WAIT1 and (caller.uid != _ROOT or _closing_sockets_have_owners())


def listener(port: int) -> int:
    """The inode of the socket that listens on the port, or 0 if none of ours does. Always 1 if nobody is checked."""
    if not are_checked():
        return 1
    found = _find((HOST, port), (HOST, 0))
    return found.inode if found and found.state == _LISTEN and _is_trusted(found.uid) else 0


def _is_trusted(uid: int) -> bool:
    return uid in (os.geteuid(), _ROOT)


@cache
def _closing_sockets_have_owners() -> bool:
    """Older kernels call every closed socket root's. Newer ones do so only when its end has been acknowledged."""
    with suppress(OSError), socket.create_server((HOST, 0)) as server:
        with socket.create_connection(server.getsockname()) as caller:
            ends = caller.getsockname(), caller.getpeername()
            caller.send(bytes(1 << 20), socket.MSG_DONTWAIT)  # Nobody reads it, so its end is not acknowledged.
            if os.geteuid() == _ROOT:
                os.fchown(caller.fileno(), _ROOT + 1, -1)
        found = _find(*ends)
        return found is not None and found.uid != _ROOT
    return False


def _find(local: Address, remote: Address) -> _Socket | None:
    """One look into the kernel's hash table, which also has the IPv6 sockets that are mapped to these addresses."""
    ends = _ENDS.pack(local[1], remote[1], socket.inet_aton(local[0]), socket.inet_aton(remote[0]))
    question = _QUESTION.pack(socket.AF_INET, socket.IPPROTO_TCP, _EVERY_STATE, ends, _LOOPBACK_INTERFACE, _ANY_COOKIE)
    header = _HEADER.pack(_HEADER.size + len(question), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST)
    with (
        suppress(OSError, struct.error),
        socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as line,
    ):
        line.send(header + question)
        answer = line.recv(4096, socket.MSG_DONTWAIT)
        if _HEADER.unpack_from(answer)[1] == _SOCK_DIAG_BY_FAMILY:
            return _Socket(*_ANSWER.unpack_from(answer, _HEADER.size))
    return None
