"""Runs a command in network, mount, process and cgroup namespaces that end with it.

No link or route leaves them, and no setting of the machine changes.
"""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from infra.cluster.control import SERVICES
from infra.stack.process import wait_until

ADDRESS, PODS, BRIDGE = "10.200.0.1", "10.200.0.0/24", "pods"

_CGROUPS = Path("/sys/fs/cgroup")
# The kubelet insists on these, so it is shown files of its own in their place.
_KERNEL = {"vm/overcommit_memory": 1, "kernel/panic": 10, "kernel/panic_on_oops": 1}


def check_machine() -> None:
    if os.geteuid() or not (_CGROUPS / "memory").is_dir():
        sys.exit(
            "The one-node cluster needs root and cgroup v1. Or name a cluster: see "
            "docs/deployment.md."
        )


def run_isolated(command: list[str]) -> int:
    with _child_cgroups() as groups:

        def join() -> None:
            for group in groups:
                (group / "cgroup.procs").write_text("0")

        spaces = [
            "--net",
            "--mount",
            "--uts",
            "--ipc",
            "--cgroup",
            "--pid",
            "--fork",
            "--kill-child",
            "--mount-proc",
        ]
        # The shell is process 1, and collects the containers' orphans.
        return subprocess.run(
            ["unshare", *spaces, "bash", "-c", '"$@"; exit $?', "-", *command], preexec_fn=join
        ).returncode


def set_up(directory: Path) -> None:
    """From inside: gives the node its own /run, /var/lib, cgroups, name, resolver and bridge."""
    if os.getppid() != 1 or len(socket.if_nameindex()) != 1:
        sys.exit("This runs only inside the cluster's own namespaces.")
    socket.sethostname("node")
    _run(
        "mount -t tmpfs tmpfs /run", "mount -t sysfs sysfs /sys", f"mount -t tmpfs tmpfs {_CGROUPS}"
    )
    for name in ("lib", "log"):
        (directory / name).mkdir()
        _run(f"mount --bind {directory / name} /var/{name}")
    for controller in _own_cgroups():
        (folder := _CGROUPS / controller.removeprefix("name=")).mkdir()
        _run(f"mount -t cgroup -o {'none,' * ('=' in controller)}{controller} cgroup {folder}")
    _run(
        *(
            f"mount --bind -o ro /proc/sys/{part} /proc/sys/{part}"
            for part in ("vm", "kernel", "fs")
        )
    )
    shown = {f"/proc/sys/{name}": value for name, value in _KERNEL.items()}
    for path, content in {**shown, "/etc/resolv.conf": f"nameserver {ADDRESS}"}.items():
        (copy := Path("/run", Path(path).name)).write_text(f"{content}\n")
        _run(f"mount --bind {copy} {path}")
    _run(
        "mount --make-rshared /",
        "ip link set lo up",
        f"ip link add {BRIDGE} type bridge",
        f"ip address add {ADDRESS}/24 dev {BRIDGE}",
        f"ip link set {BRIDGE} up",
        f"ip route add {SERVICES} dev {BRIDGE}",
        "sysctl -qw net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1",
    )


def _run(*commands: str) -> None:
    for command in commands:
        subprocess.run(command.split(), check=True)


def _own_cgroups() -> dict[str, str]:
    rows = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
    return {controller: path for _, controller, path in rows if controller}


@contextmanager
def _child_cgroups() -> Iterator[list[Path]]:
    """Under the caller's own, whose limits therefore still hold."""
    groups = [
        _CGROUPS / controller.removeprefix("name=") / path.lstrip("/") / f"veilway-{os.getpid()}"
        for controller, path in _own_cgroups().items()
    ]
    for group in groups:
        group.mkdir()
        for setting in (*group.parent.glob("cpuset.cpus"), *group.parent.glob("cpuset.mems")):
            (group / setting.name).write_text(setting.read_text())
    try:
        yield groups
    finally:
        wait_until(
            lambda: (
                not any(tasks.read_text() for group in groups for tasks in group.rglob("tasks"))
            ),
            "the cluster's processes to end",
        )
        for group in groups:
            for folder, _, _ in os.walk(group, topdown=False):
                Path(folder).rmdir()
