"""Runs at ssh:// addresses from the command line. The views' own messages are tested in test-link.c."""

import re
import shutil
import subprocess
import sys

import pytest
from support.program import PROGRAM
from support.remote import reach
from support.ring_trace import write_ring


@pytest.fixture(scope="module")
def ring(tmp_path_factory):
    return write_ring(tmp_path_factory.mktemp("ring") / "ring")


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def folded(hpcview, path, *options, status=0):
    return hpcview.run("export", path, "--format", "folded", "-o", "-", *options, status=status)


def test_through_a_jump_host_with_a_path_that_a_shell_would_act_on(hpcview, sshd, worked_example, tmp_path):
    run = tmp_path / "-it's \"a\" $HOME `touch x` $(touch x); \\ ! * %41 é\nrun"
    shutil.copytree(worked_example, run)
    program = tmp_path / "my tools/hpc'view"
    program.parent.mkdir()
    program.symlink_to(PROGRAM)
    done = folded(hpcview, f"ssh://behind{run}", *reach(sshd.command, program))
    assert (done.stdout, done.stderr) == (folded(hpcview, run).stdout, "")
    assert "main;g;g;h 64" in done.stdout


def test_a_refused_login_is_told_in_the_words_of_ssh(hpcview, sshd):
    done = folded(hpcview, "ssh://no-such-user@cluster/run", *reach(sshd.command), status=1)
    assert re.match(r"hpcview: cluster: cannot connect: .*Permission denied", done.stderr)


def test_every_chart_is_the_local_one(hpcview, ring, tmp_path):
    """The views are taken from the help, so that a new one is tested too."""
    views = re.search(r"--view (\S+)", hpcview.run("render", "--help").stdout)[1].split("|")
    database, near, far = tmp_path / "ring.hpcdb", tmp_path / "near.png", tmp_path / "far.png"
    hpcview.run("import", ring, "-o", database)
    drawn = set()
    for view in views:
        options = ("--view", view, "--size", "500x300", "--ranks", "1-5", *(("--at", "50s") if view == "stacks" else ()))
        local = hpcview.run("render", database, "-o", near, *options, status=None)
        remote = hpcview.run("render", f"ssh://here{database}", "-o", far, *options, *reach(), status=local.returncode)
        assert remote.stderr.replace("ssh://here", "") == local.stderr
        if local.returncode == 0:
            assert far.read_bytes() == near.read_bytes(), view
            drawn.add(view)
    assert drawn >= {"flame", "system", "timeline", "counter", "counter-map", "matrix", "stacks"}


@pytest.mark.parametrize("options", [("--format", "chrome", "--from", "15s"), ("--format", "callgrind", "--drop", "solve"),
                                     ("--view", "flat", "--stats", "--derive", "twice=2*time", "--sort", "max")])
def test_exports_are_the_local_ones(hpcview, ring, tmp_path, options):
    hpcview.run("export", f"ssh://here{ring}", "-o", tmp_path / "far", *options, *reach())
    assert (tmp_path / "far").read_text() == hpcview.run("export", ring, "-o", "-", *options).stdout != ""


def test_the_command_for_ssh(hpcview, tmp_path):
    ssh = script(tmp_path / "ssh", f"printf '%s\\n' \"$@\" > {tmp_path}/arguments")
    folded(hpcview, "ssh://me@[::1]:2222/~/a b", "-I", "/src", *reach(f"{ssh} -J 'jump host'", "~/bin/hpcview"), status=1)
    arguments = (tmp_path / "arguments").read_text().splitlines()
    assert arguments[:2] == ["-J", "jump host"] and "-oClearAllForwardings=yes" in arguments
    assert arguments[-7:] == ["-p", "2222", "-l", "me", "--", "::1", "~/'bin/hpcview' serve --stdio -I '/src' ~/'a b'"]


def test_ssh_can_be_ended_by_signals(hpcview):
    ssh = f"{sys.executable} -c 'import signal, sys; sys.exit(f\"blocked: {{signal.pthread_sigmask(signal.SIG_BLOCK, [])}}\")'"
    assert "blocked: set()" in folded(hpcview, "ssh://here/run", *reach(ssh), status=1).stderr


@pytest.mark.parametrize("address", ["-oProxyCommand=x/run", "-l@host/run", "me@-x/run", "a;b/run", "a`b`/run", "host:0/run",
                                     "host:65536/run", "host", "/run"])
def test_a_bad_address_never_reaches_ssh(hpcview, tmp_path, address):
    ssh = script(tmp_path / "ssh", f"touch {tmp_path}/ran")
    assert "not an address like" in folded(hpcview, f"ssh://{address}", *reach(ssh), status=1).stderr
    assert not (tmp_path / "ran").exists()


def test_noise_from_a_login_script_is_skipped_and_told(hpcview, worked_example, tmp_path):
    program = script(tmp_path / "noisy", f"printf '\\n\\033[1mWelcome\\nquota: 3%%'; exec {PROGRAM} \"$@\"")
    done = folded(hpcview, f"ssh://here{worked_example}", *reach(program=program))
    assert done.stdout == folded(hpcview, worked_example).stdout
    assert done.stderr == "hpcview: warning: a login script on here prints “[1mWelcome”, which was skipped\n"


def test_noise_within_the_stream_ends_it(hpcview, worked_example, tmp_path):
    program = script(tmp_path / "noisy", f"{PROGRAM} \"$@\" | {{ head -n 1; echo 'Your job 4711 has started'; cat; }}")
    done = hpcview.run("export", f"ssh://here{worked_example}", "-o", "-", *reach(program=program), status=1, env={"G_DEBUG": ""})
    assert "here: the connection was lost: another program, such as one that a login script started" in done.stderr


@pytest.mark.parametrize("text, message", [
    ("echo 'hpcview-serve 0.0.1 (protocol 0)'", r"hpcview there is version 0\.0\.1 \(protocol 0\), and this one is .*same"),
    ("echo Down for maintenance", "hpcview did not start; a login script or another program printed “Down for maintenance”"),
    ("exec no-such-program", "cannot start hpcview there; give its path with --remote-program.*not found"),
    (f"{PROGRAM} \"$@\" </dev/null; echo Killed >&2", "the connection was lost: Killed"),
    (f"exec {PROGRAM} \"$@\"", "/no/run: .*No such file"),
])
def test_failures_name_the_host_and_the_cause(hpcview, tmp_path, text, message):
    done = folded(hpcview, "ssh://here/no/run", *reach(program=script(tmp_path / "program", text)), status=1)
    assert re.match(f"hpcview: here: {message}", done.stderr), done.stderr


def test_other_commands_say_where_to_run(hpcview):
    assert "run this command on the host" in hpcview.run("info", "ssh://here/run", status=1).stderr


def test_the_server_needs_no_gtk_and_outlives_nonsense(hpcview, worked_example):
    assert "libgtk" not in subprocess.run(["ldd", PROGRAM], capture_output=True, text=True, check=True).stdout
    hpcview.run("serve", worked_example, status=2)
    done = subprocess.run([PROGRAM, "serve", "--stdio", worked_example], input=b"l" + bytes(range(256)), capture_output=True,
                          env={**hpcview.environment, "G_DEBUG": "fatal-criticals"}, timeout=60, check=True)
    assert re.fullmatch(rb"hpcview-serve [^\n]*\n", done.stdout)
