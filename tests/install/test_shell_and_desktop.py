"""The installed manual pages, completions and desktop files are valid, and say what the program does."""

import configparser
import os
import pty
import re
import shlex
import subprocess
from xml.etree import ElementTree

import pytest

from support.mpi import find_launcher
from support.program import CHECKOUT, Hpcview

pytestmark = pytest.mark.install

ID = "org.hpcview.Hpcview"
LONG_OPTION = re.compile(r"^ +(?:-\w, )?(--[a-z-]+)", re.M)
COMPLETIONS = [
    ("hpcview rep", ["report"]),
    ("hpcview ru", ["run.hpcdb", "runs"]),
    ("hpcview --page s", ["sql", "summary"]),
    ("hpcview report --vi", ["--view"]),
    ("hpcview report runs --view b", ["bottom-up"]),
    ("hpcview report runs --view=b", ["bottom-up"]),
    ("hpcview info ru", ["run.hpcdb", "runs"]),
    ("hpcview info -I ru", ["runs"]),
    ("hpcview report --depth ru", []),
    ("hpcview cache ru", []),
    ("hpcview record -- hpcview-m", ["hpcview-made-up"]),
]
BASH = """
source /usr/share/bash-completion/bash_completion
source "$1"
for COMP_LINE in "${@:2}"; do
  read -ra COMP_WORDS <<<"${COMP_LINE//=/ = }"
  COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) COMP_POINT=${#COMP_LINE} COMPREPLY=()
  _hpcview 2>/dev/null
  echo "${COMPREPLY[*]}"
done
"""
# Completion needs the line editor. A key completes each line, and `compadd` notes what is offered.
ZSH = """
fpath=($FOLDER $fpath); autoload -U compinit; compinit -u -D
compadd() {
  if (( $@[(I)-[OAD]] )); then builtin compadd "$@"; return; fi
  local -a fit; builtin compadd -O fit "$@"; offered+=($fit); builtin compadd "$@"
}
try() { offered=(); zle complete-word; print -r -- $offered >>$RESULT; BUFFER= }
zle -N try; bindkey -e; bindkey '^T' try; unsetopt auto_list auto_menu
"""


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    """The long options of each command, and under '' those without one."""
    hpcview = Hpcview(tmp_path_factory.mktemp("home"))
    commands = re.findall(r"^  (\w+)", hpcview.run("--help").stdout, re.M)
    assert "report" in commands
    return {command: LONG_OPTION.findall(hpcview.run(*command.split(), "--help").stdout) for command in ["", *commands]}


def render_page(prefix, name):
    return output("groff", "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=200n", prefix / "share/man/man1" / name)


def test_the_manual_page_has_every_option_under_its_command(prefix, options):
    first, *rest = re.split(r"^   hpcview (\w+)", render_page(prefix, "hpcview.1"), flags=re.M)
    assert LONG_OPTION.findall(first.partition("\nOPTIONS")[2]) == options[""]
    assert {name: [*LONG_OPTION.findall(text), "--help", "--version"] for name, text in zip(rest[::2], rest[1::2])} == {
        name: own for name, own in options.items() if name}


def test_the_page_of_hpcview_mpi_has_its_own_options(prefix, options):
    launcher, program = find_launcher("mpich")
    text = subprocess.run([*launcher, "-n", "1", program, "--help"], stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, check=True).stdout
    own = set(LONG_OPTION.findall(text)) - set(options["import"])
    assert set(LONG_OPTION.findall(render_page(prefix, "hpcview-mpi.1"))) == own != set()


def test_the_help_has_the_windows_options_and_pages(hpcview, prefix, options):
    window = prefix / "libexec/hpcview/hpcview-window"
    own = subprocess.run([window, "--help"], capture_output=True, text=True, check=True).stdout
    assert set(LONG_OPTION.findall(own)) == set(options[""]) - {"--version", "--sqlite-extension"}
    pages = re.search(r"--page takes (\S+),", hpcview.run("--page", "none", status=2).stderr)[1]
    assert f"--page {pages}\n" in hpcview.run("--help").stdout


def complete_in_bash(prefix, lines, **where):
    return output("bash", "-c", BASH, "bash", prefix / "share/bash-completion/completions/hpcview", *lines, **where)


def complete_in_zsh(prefix, lines, cwd, env):
    (cwd / ".zshrc").write_text(ZSH)
    env = {**env, "ZDOTDIR": str(cwd), "TERM": "vt100", "FOLDER": str(prefix / "share/zsh/site-functions"),
           "RESULT": str(cwd / ".offered")}
    ours, theirs = pty.openpty()
    with subprocess.Popen(["zsh", "-d", "-i"], stdin=theirs, stdout=theirs, stderr=theirs, cwd=cwd, env=env,
                          start_new_session=True):
        os.close(theirs)
        with open(ours, "r+b", buffering=0) as terminal:
            shown = b""
            while b"\x1b[?2004h" not in shown:  # the line editor has the terminal
                shown += terminal.read(4096)
            terminal.write("".join(f"{line}\x14" for line in lines).encode() + b"exit\r")
            with pytest.raises(OSError):  # the shell has gone
                while terminal.read(4096):
                    pass
    return (cwd / ".offered").read_text()


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_zsh], ids=["bash", "zsh"])
def test_completion(prefix, options, tmp_path, complete):
    (tmp_path / "runs").mkdir()
    (tmp_path / "run.hpcdb").touch()
    (tmp_path / "runs/hpcview-made-up").touch(0o755)
    cases = COMPLETIONS + [(f"hpcview {command} --", sorted(own)) for command, own in options.items()]
    offered = complete(prefix, [line for line, _ in cases], cwd=tmp_path,
                       env={**os.environ, "PATH": f"{tmp_path / 'runs'}:/usr/bin:/bin"})
    assert [(line, sorted(set(words.split()))) for (line, _), words in zip(cases, offered.splitlines())] == cases


def test_the_desktop_files_are_valid_and_agree(hpcview, prefix):
    entry, metainfo = prefix / f"share/applications/{ID}.desktop", prefix / f"share/metainfo/{ID}.metainfo.xml"
    assert output("desktop-file-validate", entry) == ""
    subprocess.run(["appstreamcli", "validate", "--no-net", metainfo], check=True)

    keys = configparser.ConfigParser(interpolation=None)
    keys.read(entry)
    keys = keys["Desktop Entry"]
    assert (prefix / "bin" / shlex.split(keys["Exec"])[0]).exists()
    assert {path.stem for path in prefix.glob("share/icons/hicolor/*/apps/*")} == {keys["Icon"], keys["Icon"] + "-symbolic"}
    types = ElementTree.parse(prefix / f"share/mime/packages/{ID}.xml").getroot()
    assert keys["MimeType"] == "".join(kind.get("type") + ";" for kind in types)

    version = hpcview.run("--version").stdout.split()[1]
    assert ElementTree.parse(metainfo).find("releases/release").get("version") == version
    assert (CHECKOUT / "debian/changelog").read_text().startswith(f"hpcview ({version})")


def test_runs_are_known_by_their_type(hpcview, prefix, tmp_path):
    subprocess.run(["update-mime-database", prefix / "share/mime"], check=True, capture_output=True,
                   env={**os.environ, "PKGSYSTEM_ENABLE_FSYNC": "0"})
    hpcview.run("import", CHECKOUT / "data/example", "-o", tmp_path / "run.hpcdb")
    os.link(tmp_path / "run.hpcdb", tmp_path / "no suffix")
    (tmp_path / "callgrind.out.77").write_text("# callgrind format\nevents: Ir\n")
    files = {tmp_path / "run.hpcdb": "x-hpcview", tmp_path / "no suffix": "x-hpcview",
             tmp_path / "callgrind.out.77": "x-kcachegrind", prefix / "share/hpcview/example/traces.otf2": "x-otf2"}
    told = output("gio", "info", "--attributes=standard::content-type", *files,
                  env={**hpcview.environment, "GIO_USE_VFS": "local", "XDG_DATA_DIRS": f"{prefix}/share:/usr/share"})
    assert re.findall(r"content-type: application/(\S+)", told) == list(files.values())
