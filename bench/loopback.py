"""A real sshd on the loopback interface, with keys and configuration of its own, and a relay that delays it."""

import getpass
import os
import queue
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

LOOPBACK = "127.0.0.1"
SSHD = shutil.which("sshd", path=os.defpath + ":/usr/sbin:/sbin")


class Relay:
    """Passes connections on to a port, each way `delay` seconds late."""

    def __init__(self, target: int, delay: float) -> None:
        self.target, self.delay = target, delay
        self.listener = socket.create_server((LOOPBACK, 0))
        self.port: int = self.listener.getsockname()[1]
        self.sockets: list[socket.socket] = []
        self.refuses = False
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        with suppress(OSError):
            while True:
                near, _ = self.listener.accept()
                if self.refuses:
                    near.close()
                    continue
                far = socket.create_connection((LOOPBACK, self.target))
                self.sockets += [near, far]
                for source, sink in ((near, far), (far, near)):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    parts: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()
                    threading.Thread(target=self.receive, args=(source, parts), daemon=True).start()
                    threading.Thread(target=self.send, args=(sink, parts), daemon=True).start()

    def receive(self, source: socket.socket, parts: "queue.SimpleQueue[tuple[float, bytes]]") -> None:
        with suppress(OSError):
            while part := source.recv(1 << 16):
                parts.put((time.monotonic() + self.delay, part))
        parts.put((0, b""))

    @staticmethod
    def send(sink: socket.socket, parts: "queue.SimpleQueue[tuple[float, bytes]]") -> None:
        with suppress(OSError):
            while (item := parts.get())[1]:
                time.sleep(max(item[0] - time.monotonic(), 0))
                sink.sendall(item[1])
            sink.shutdown(socket.SHUT_WR)

    def cut(self) -> None:
        """Ends the connections that there are."""
        while self.sockets:
            with self.sockets.pop() as end, suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.cut()


class Sshd:
    """`command` reaches it as the host "cluster" through the relay, and as "behind" with "cluster" for a jump host.
    Logins have `environment`, and `folder` for a home."""

    def __init__(self, folder: Path, environment: Mapping[str, str], round_trip: float = 0) -> None:
        if SSHD is None:
            raise FileNotFoundError("sshd is not installed")
        for key in ("host_key", "user_key"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        with socket.create_server((LOOPBACK, 0)) as free:
            port = free.getsockname()[1]
        variables = " ".join(f'"{name}={value}"' for name, value in {"HOME": str(folder), **environment}.items())
        (folder / "sshd_config").write_text(
            f"ListenAddress {LOOPBACK}:{port}\nHostKey {folder}/host_key\nAuthorizedKeysFile {folder}/user_key.pub\n"
            f"AuthenticationMethods publickey\nStrictModes no\nPidFile none\nPermitUserRC no\nSetEnv {variables}\n")
        if os.geteuid() == 0:  # where root's sshd confines its children; its service would have made it
            os.makedirs("/run/sshd", mode=0o755, exist_ok=True)

        log = folder / "sshd.log"
        self.process = subprocess.Popen([SSHD, "-D", "-f", folder / "sshd_config", "-E", log])
        while not (log.exists() and "listening" in log.read_text()):
            if self.process.poll() is not None:
                raise OSError(f"sshd did not start: {log.read_text() if log.exists() else self.process.returncode}")
            time.sleep(0.01)

        self.relay = Relay(port, round_trip / 2)
        (folder / "known_hosts").write_text("loopback " + (folder / "host_key.pub").read_text())
        (folder / "ssh_config").write_text(
            f"Host behind\nPort {port}\nProxyJump cluster\nHost *\nHostName {LOOPBACK}\nPort {self.relay.port}\n"
            f"User {getpass.getuser()}\nIdentityFile {folder}/user_key\nIdentitiesOnly yes\nIdentityAgent none\n"
            f"HostKeyAlias loopback\nUserKnownHostsFile {folder}/known_hosts\nBatchMode yes\nKexAlgorithms curve25519-sha256\n")
        self.command = f"ssh -F {folder}/ssh_config"

    def close(self) -> None:
        self.relay.close()
        self.process.terminate()
        self.process.wait()
