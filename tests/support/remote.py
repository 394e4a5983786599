"""Ways to reach a run as if it lay on another computer."""

import sys

from support.program import CHECKOUT, PROGRAM, XDG_FOLDERS, Hpcview

sys.path.append(str(CHECKOUT / "bench"))
from loopback import SSHD, Sshd

LOCAL_SSH = CHECKOUT / "tests/support/local-ssh"


def start_sshd(folder):
    """None where there is no sshd."""
    environment = Hpcview(folder).environment
    names = (*XDG_FOLDERS, "G_DEBUG", "ASAN_OPTIONS", "UBSAN_OPTIONS")
    return SSHD and Sshd(folder, {name: environment[name] for name in names})


def reach(ssh=LOCAL_SSH, program=PROGRAM):
    return "--ssh", ssh, "--remote-program", program
