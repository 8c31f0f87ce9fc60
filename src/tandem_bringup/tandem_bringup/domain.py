"""A ROS domain that nothing else uses and no other computer can reach, for simulations and tests."""

import os
import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from tandem.errors import TandemError

SIM_NAMESPACE = "/tandem_sim"
WATCH = ("ROS_DOMAIN_ID", "ROS_AUTOMATIC_DISCOVERY_RANGE")
"""The variables to export in order to watch a private graph."""

# Each of these can send discovery traffic off the machine whatever the discovery range says.
_WAYS_OUT = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "CYCLONEDDS_URI",
)
_DOMAINS = range(1, 102)  # Higher ids have their ports among the kernel's ephemeral ones.


@contextmanager
def private_domain() -> Iterator[dict[str, str]]:
    """Reserve a domain id other than the user's, and yield the environment variables that join it."""
    users = os.environ.get("ROS_DOMAIN_ID", "").strip().lstrip("0")
    for domain in random.SystemRandom().sample(_DOMAINS, len(_DOMAINS)):
        if str(domain) != users and _port_is_free(_first_port(domain)):
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as reservation:
                # The domain's last port, which DDS would reach only with 120 participants, marks it as taken.
                if _binds(reservation, _first_port(domain + 1) - 11):
                    closed = {name: "" for name in _WAYS_OUT if name in os.environ}
                    yield {**closed, **dict(zip(WATCH, (str(domain), "LOCALHOST"), strict=True))}
                    return
    raise TandemError("every ROS domain id from 1 to 101 is in use on this computer; end some ROS graphs")


def exports(environment: dict[str, str]) -> str:
    """The shell line that lets `ros2 topic`, RViz or `tandem doctor` see a private graph."""
    return "export " + " ".join(f"{name}={environment[name]}" for name in WATCH)


def _first_port(domain: int) -> int:
    """The discovery port of a domain's first participant (RTPS 2.3, section 9.6.1)."""
    return 7400 + 250 * domain + 10


def _port_is_free(port: int) -> bool:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as trial:
        return _binds(trial, port)


def _binds(sock: socket.socket, port: int) -> bool:
    try:
        sock.bind(("127.0.0.1", port))
    except OSError:
        return False
    return True
