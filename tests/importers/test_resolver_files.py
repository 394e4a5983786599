"""Separate debug files, symbol tables, and files that are damaged or no binaries at all."""

import os
import random
import re
import shutil

import pytest

from support.binaries import AARCH64, LIBRARY, compile_program, instructions, resolve, run_resolver, symbols, tool


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return compile_program(tmp_path_factory.mktemp("original"), "g++ -Wl,--build-id", "shapes.cpp")


@pytest.fixture(scope="module")
def expected(original):
    answers = resolve(original, list(instructions(original)))
    assert {site.kind for sites in answers.values() for site in sites} == {"function", "inlined", "loop", "line"}
    return answers


def split(original, binary, debug_file, *flags, link=True):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    tool("objcopy", "--only-keep-debug", *flags, original, debug_file)
    tool("objcopy", "--strip-all", *([f"--add-gnu-debuglink={debug_file}"] if link else []), original, binary)
    return binary


def by_build_id(folder, binary):
    build_id = re.search(r"Build ID: (\w+)", tool("readelf", "-n", binary))[1]
    return folder / ".build-id" / build_id[:2] / f"{build_id[2:]}.debug"


def has_lines(answers):
    return any(site.line for sites in answers.values() for site in sites)


@pytest.mark.parametrize("place", ["app.debug", ".debug/app", "root/{folder}/app.debug", "root/app.debug"])
def test_debuglink(tmp_path, original, expected, place):
    binary = split(original, tmp_path / "app", tmp_path / place.format(folder=tmp_path))
    assert resolve(binary, list(expected), HPCVIEW_DEBUG_PATH=f"/nowhere:{tmp_path}/root") == expected


@pytest.mark.parametrize("compression", ["none", "zlib", "zlib-gnu", "zstd"])
def test_build_id(tmp_path, original, expected, compression):
    binary = split(original, tmp_path / "app", by_build_id(tmp_path, original),
                   f"--compress-debug-sections={compression}", link=False)
    assert resolve(binary, list(expected), HPCVIEW_DEBUG_PATH=str(tmp_path)) == expected
    assert not has_lines(resolve(binary, list(expected)))


def test_debuglink_checksum(tmp_path):
    original = compile_program(tmp_path, f"gcc {LIBRARY} -Wl,--build-id=none", "loops.c")
    binary, addresses = split(original, tmp_path / "app", tmp_path / "app.debug"), list(instructions(original))
    assert has_lines(resolve(binary, addresses))
    with open(tmp_path / "app.debug", "ab") as file:
        file.write(b"\0")
    assert not has_lines(resolve(binary, addresses, warning="app.debug: not the debug file of this build"))


def test_debug_file_of_another_build(tmp_path, original, expected):
    place = by_build_id(tmp_path, original)
    binary = split(original, tmp_path / "app", place, link=False)
    shutil.copy(compile_program(tmp_path, f"gcc {LIBRARY} -Wl,--build-id", "loops.c"), place)
    assert not has_lines(resolve(binary, list(expected), warning=str(place), HPCVIEW_DEBUG_PATH=str(tmp_path)))


def test_dwz(tmp_path, original, expected):
    for name in ("one", "two"):
        shutil.copy(original, tmp_path / name)
    tool("dwz", "-m", "common.debug", "-M", "common.debug", "one", "two", cwd=tmp_path)
    assert resolve(tmp_path / "one", list(expected)) == expected

    place = by_build_id(tmp_path / "root", tmp_path / "common.debug")
    place.parent.mkdir(parents=True)
    (tmp_path / "common.debug").rename(place)
    assert resolve(tmp_path / "one", list(expected), HPCVIEW_DEBUG_PATH=str(tmp_path / "root")) == expected
    assert not has_lines(resolve(tmp_path / "one", list(expected), warning="common.debug, which is missing"))


def test_missing_dwo_leaves_lines(tmp_path):
    binary = compile_program(tmp_path, f"gcc {LIBRARY} -gsplit-dwarf", "loops.c")
    (dwo,) = tmp_path.glob("*.dwo")
    dwo.unlink()
    assert has_lines(resolve(binary, list(instructions(binary)), warning="a .dwo file is missing"))


def names_at(binary, addresses):
    return [[site.name for site in sites] for sites in resolve(binary, addresses).values()]


def test_symbol_table_only(tmp_path, original, expected):
    tool("objcopy", "--strip-debug", original, tmp_path / "app")
    assert names_at(tmp_path / "app", list(expected)) == [[site.name for site in sites[:1]] for sites in expected.values()]


def test_fortran_symbols(tmp_path):
    binary = compile_program(tmp_path, "gfortran -g0", "heat.f90")
    assert names_at(binary, [symbols(binary)["__heat_MOD_relax"]]) == [["heat::relax"]]


def test_exported_symbols_only(tmp_path):
    (tmp_path / "lib.c").write_text("int __shown (void) { return 1; }\n"
                                    'int shown (void) __attribute__ ((weak, alias ("__shown")));\n'
                                    "static __attribute__ ((used)) int hidden (void) { return 2; }\n")
    binary = compile_program(tmp_path, f"gcc -O0 {LIBRARY}", tmp_path / "lib.c")
    places = symbols(binary)
    tool("strip", binary)
    assert names_at(binary, [places["shown"], places["hidden"]]) == [["shown"], []]


@pytest.mark.parametrize("command", [f"gcc {LIBRARY}", f"gcc {LIBRARY} -fcf-protection -Wl,-z,ibtplt", AARCH64])
def test_plt_stubs(tmp_path, command):
    binary = compile_program(tmp_path, command, "loops.c")
    listing = tool("llvm-objdump" if command == AARCH64 else "objdump", "-d", binary)
    stubs = re.findall(r"^([0-9a-f]+) <(\w+@plt)>:", listing, re.M)
    assert len(stubs) == 5
    assert names_at(binary, [int(address, 16) + 4 for address, _ in stubs]) == [[name] for _, name in stubs]


def refusal(path):
    done = run_resolver(path)
    assert done.returncode == 1 and done.stderr.startswith(f"{path}: "), done.stderr
    return done.stderr


def test_what_is_no_binary(tmp_path):
    (tmp_path / "script").write_text("#!/bin/sh\n" * 20)
    (tmp_path / "empty").touch()
    os.mkfifo(tmp_path / "pipe")
    assert "not an ELF" in refusal(tmp_path / "script") and "not an ELF" in refusal(tmp_path / "empty")
    assert "not a regular file" in refusal(tmp_path / "pipe") and "not a regular file" in refusal(tmp_path)
    assert "cannot open" in refusal(tmp_path / "missing")
    assert "not a linked" in refusal(compile_program(tmp_path, "gcc -c", "loops.c"))


def test_truncated(tmp_path, original):
    content = original.read_bytes()
    for size in (4, 63, 64, 1000, len(content) // 2, len(content) - 1):
        (tmp_path / "cut").write_bytes(content[:size])
        refusal(tmp_path / "cut")


def sections(binary):
    rows = re.findall(r"\] (\.\S+) +(\w+) +\w+ (\w+) (\w+)", tool("readelf", "-SW", binary))
    return {name: (int(offset, 16), int(size, 16)) for name, kind, offset, size in rows if kind != "NOBITS"}


@pytest.mark.parametrize("section", [".debug_info", ".debug_abbrev", ".debug_line", ".debug_rnglists", ".debug_str"])
def test_damaged_debug_section_leaves_symbols(tmp_path, original, section):
    content = bytearray(original.read_bytes())
    offset, size = sections(original)[section]
    content[offset:offset + size] = b"\xee" * size
    (tmp_path / "app").write_bytes(content)
    total = symbols(original)["_ZNK8geometry4Grid5totalEv"]
    (sites,) = resolve(tmp_path / "app", [total], warning=f"{tmp_path / 'app'}: ").values()
    assert sites[0].name == "geometry::Grid::total() const"


@pytest.mark.parametrize("command", [f"gcc {LIBRARY}", AARCH64])
def test_random_damage_is_survived(tmp_path, command):
    binary = compile_program(tmp_path, command, "loops.c")
    addresses, content = list(instructions(binary))[::3], binary.read_bytes()
    regions = [(0, 512), (len(content) - 1600, 1600), *sections(binary).values()]
    generator = random.Random(1)
    for offset, size in [region for region in regions if region[1]] * 3:
        damaged = bytearray(content)
        for _ in range(6):
            damaged[offset + generator.randrange(size)] = generator.choice([0, 255, generator.randrange(256)])
        (tmp_path / "damaged").write_bytes(damaged)
        done = run_resolver(tmp_path / "damaged", addresses)
        assert done.returncode == 0 or (done.returncode == 1 and done.stderr.startswith(str(tmp_path))), done.stderr
