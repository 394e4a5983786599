"""Ways to make things go wrong at a known moment, as root or not."""

import ctypes
import os
import random
import signal
import socket
import struct
import subprocess
import uuid
from pathlib import Path

import pytest

PR_CAPBSET_DROP = 24
CAP_DAC_OVERRIDE = 1
PRCTL = ctypes.CDLL(None).prctl


class ClusterDisk:
    """A program with this `environment` has no nameless files, and stops when it has written a file but not named it."""

    library = None

    def __init__(self, tmp_path_factory):
        if ClusterDisk.library is None:
            library = tmp_path_factory.mktemp("disk") / "cluster-disk.so"
            subprocess.run(["gcc", "-shared", "-fPIC", Path(__file__).with_name("cluster-disk.c"), "-o", library], check=True)
            ClusterDisk.library = library
        name = f"hpcview-test-{uuid.uuid4()}"
        self.environment = {"LD_PRELOAD": str(self.library), "CLUSTER_DISK": name}
        self.held = []
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.settimeout(200)
        self.listener.bind(f"\0{name}")
        self.listener.listen()

    def hold(self):
        """Waits until a process has stopped, and gives its id."""
        self.held.append(self.listener.accept()[0])
        return struct.unpack("3i", self.held[-1].getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]

    def release(self, full=False):
        """Those that are held go on, or find the disk full. None stops after this."""
        self.listener.close()
        while self.held:
            with self.held.pop() as connection:
                if full:
                    connection.send(b"F")


def heed_interrupts():
    """For `preexec_fn`: a suite that runs in the background ignores Ctrl-C."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def heed_permissions():
    """For `preexec_fn`: root loses its right to write everywhere."""
    PRCTL(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0)


def make_read_only(folder):
    """For programs that heed_permissions()."""
    for path in [folder, *folder.rglob("*")]:
        path.chmod(path.stat().st_mode & ~0o222)
    if subprocess.run(["touch", folder / "probe"], preexec_fn=heed_permissions, capture_output=True).returncode == 0:
        pytest.skip("permissions cannot be made to hold for this user")
    return folder


def litter(*folders):
    return sorted(path for folder in folders for path in folder.glob(".hpcview-*"))


def flip_bit(path, offset):
    """As a failing disk does: the size and the time stay."""
    before = path.stat()
    with path.open("r+b") as file:
        byte = os.pread(file.fileno(), 1, offset)[0]
        os.pwrite(file.fileno(), bytes([byte ^ 1]), offset)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def make_entry_large(folder):
    """Options that give the ring a source file of noise, so that its entry in the cache is too large to be checked whole."""
    (folder / "app.c").write_bytes(random.Random(1).randbytes(8_500_000))
    return "-I", folder
