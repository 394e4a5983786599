"""Whatever a library does with a file, a command ends with status 1 and names the file, and a server lives to say so."""

import shutil

import pytest
from damage.runs import EXAMPLE, write_binary
from support.binaries import LIBRARY, instructions
from support.hpcrun import MAIN, ROOT, stack, write_profile
from support.remote import reach
from support.unruly import build_unruly

WAYS = {
    "crash": ({}, "a crash (SIGSEGV) while libotf2 read it"),
    "abort": ({}, "a crash (SIGABRT) while libotf2 read it"),
    "recurse": ({}, "a crash (SIGSEGV) while libotf2 read it"),
    "spin": ({"HPCVIEW_LIBRARY_SECONDS": "0.2"}, "nothing came for too long while libotf2 read it"),
    "grow": ({"HPCVIEW_IMPORT_MB": "50"}, "memory passed the limit"),
}


@pytest.fixture(scope="module")
def unruly(tmp_path_factory):
    return build_unruly(tmp_path_factory.mktemp("unruly"))


@pytest.mark.parametrize("way", WAYS)
def test_a_command_names_the_file(hpcview, unruly, way):
    limits, cause = WAYS[way]
    hpcview.environment.update(LD_PRELOAD=unruly, UNRULY=way, **limits)
    message = hpcview.refusal(EXAMPLE)
    assert message.startswith(f"hpcview: {EXAMPLE}/traces.def: probably damaged: ") and cause in message


def test_a_member_of_an_archive_is_named_as_one(hpcview, unruly, tmp_path):
    archive = shutil.make_archive(tmp_path / "run", "tar", EXAMPLE.parent, "example")
    hpcview.environment.update(LD_PRELOAD=unruly, UNRULY="crash")
    assert hpcview.refusal(archive).startswith(f"hpcview: {archive}/example/traces.def: ")


def test_a_binary_that_is_cut_while_it_is_mapped(hpcview, unruly, tmp_path):
    run = write_binary(tmp_path, f"gcc {LIBRARY} -O0", "loops.c")
    hpcview.environment.update(LD_PRELOAD=unruly, UNRULY=str(run / "vdso/program"))
    assert hpcview.refusal(run).startswith(f"hpcview: {run}/vdso/program: cut short or unreadable: a crash (SIGBUS)")


@pytest.mark.parametrize("way, cause", [("crash", "traces.def: probably damaged: a crash"), ("killed", "ended by signal 9")])
def test_the_server_outlives_its_import(hpcview, unruly, way, cause):
    done = hpcview.run("export", f"ssh://here{EXAMPLE}", "--format", "folded", "-o", "-", *reach(), status=1,
                       env={"LD_PRELOAD": unruly, "UNRULY": way})
    assert cause in done.stderr and str(EXAMPLE) in done.stderr and len(done.stderr.splitlines()) == 1


def test_the_server_learns_which_files_its_child_consulted(hpcview, tmp_path):
    def export():
        return hpcview.run("export", f"ssh://here{tmp_path}/run", "--format", "folded", "-o", "-", *reach(),
                           "-R", f"/build={binary.parent}").stdout

    binary = write_binary(tmp_path, f"gcc {LIBRARY} -O0", "loops.c") / "vdso/program"
    write_profile(tmp_path / "run", stack(ROOT, MAIN, ("/build/program", min(instructions(binary))), cost=1))
    assert "program@0x" not in export()
    binary.unlink()
    assert "program@0x" in export()
