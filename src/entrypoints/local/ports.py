"""Free ports on loopback, which instances that start at the same moment do not both take."""

import random
import socket
from contextlib import ExitStack

import psutil

HOST = "127.0.0.1"

# Below the range of outgoing connections, one of which could take the port of a server that is restarting.
CANDIDATES = range(15000, 32000)


def reserve(held: ExitStack, preferred: int | None = None) -> int:
    """The port is this instance's until `held` closes: its UDP twin serves as the lock."""
    port = preferred or random.SystemRandom().choice(CANDIDATES)
    lock = socket.socket(type=socket.SOCK_DGRAM)
    try:
        lock.bind((HOST, port))
        socket.create_server((HOST, port)).close()
    except OSError:
        lock.close()
        return reserve(held)
    held.enter_context(lock)
    return port


def listening(port: int, host: str = HOST) -> bool:
    try:
        socket.create_connection((host, port), timeout=1).close()
    except OSError:
        return False
    return True


def held_by(port: int, pid: int) -> bool:
    """Whether that process listens on it."""
    try:
        sockets = psutil.Process(pid).net_connections("tcp")
    except psutil.NoSuchProcess:
        return False
    return any(each.status == psutil.CONN_LISTEN and each.laddr[1:] == (port,) for each in sockets)
