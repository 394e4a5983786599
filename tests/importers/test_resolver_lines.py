"""Functions, inlined calls and lines, against addr2line at every instruction."""

import functools
import os

import pytest

from support.binaries import (AARCH64, LIBRARY, SOURCES, addr2line, compile_program, frames_of, instructions, marks,
                              resolve, symbols, tool)

# GNU addr2line 2.40 misreads some DWARF 5: it loses clang's inlined calls, and takes file 0 for file 1 in C++.
GNU, LLVM = "addr2line", "llvm-addr2line"
real_path = functools.cache(os.path.realpath)


def assert_agrees(binary, oracle):
    code = instructions(binary)
    addresses = list(code)
    ours, theirs = resolve(binary, addresses), addr2line(binary, addresses, oracle)
    host_names = symbols(binary)
    with_lines = 0
    for address in addresses:
        if not ours[address]:
            assert any(word in code[address] for word in ("nop", "int3")), hex(address)
            continue
        frames = frames_of(ours[address])
        assert [(file if line else "", line) for _, file, line in frames] == \
            [(real_path(file) if line else "", line) for _, file, line in theirs[address]], hex(address)
        for (site, _, _), (name, _, _) in zip(frames[1:], theirs[address][1:]):
            if site.link_name:
                assert site.link_name == name, hex(address)
            else:  # GNU addr2line gives such a function its host's symbol
                assert site.name.endswith(name) or (oracle == GNU and name in host_names), hex(address)
        with_lines += frames[-1][2] > 0
    assert with_lines > len(addresses) / 2
    return ours


@pytest.mark.parametrize("command, source, oracle", [
    (f"gcc {LIBRARY}", "loops.c", GNU),
    (f"gcc {LIBRARY} -gdwarf-2", "loops.c", GNU),
    (f"gcc {LIBRARY} -gdwarf-3 -gz=zlib-gnu", "loops.c", GNU),
    (f"gcc {LIBRARY} -gdwarf-4 -gz", "loops.c", GNU),
    (f"gcc {LIBRARY} -gdwarf64", "loops.c", LLVM),
    (f"gcc {LIBRARY} -gsplit-dwarf", "loops.c", LLVM),
    (f"gcc {LIBRARY} -flto", "loops.c", LLVM),
    (f"clang {LIBRARY}", "loops.c", LLVM),
    (f"clang {LIBRARY} -gline-tables-only", "loops.c", LLVM),
    (AARCH64, "loops.c", LLVM),
    (f"clang --target=mips-linux-gnu -fuse-ld=lld {LIBRARY} -gdwarf-4", "loops.c", LLVM),
    ("g++ -gdwarf-4", "shapes.cpp", GNU),
    ("g++", "shapes.cpp", LLVM),
    ("clang++", "shapes.cpp", LLVM),
    ("gfortran -fopenmp -no-pie", "heat.f90", GNU),
])
def test_every_instruction_agrees_with_addr2line(tmp_path, command, source, oracle):
    answers = assert_agrees(compile_program(tmp_path, command, source), oracle)
    assert any(site.kind == "inlined" for sites in answers.values() for site in sites)


def definitions(binary):
    answers = resolve(binary, list(instructions(binary)))
    return {site.name: site for sites in answers.values() for site in sites if site.name}


def test_cpp_names_are_qualified(tmp_path):
    sites = definitions(compile_program(tmp_path, "g++", "shapes.cpp"))
    weigh = sites["geometry::Grid::weigh(double) const"]
    assert (weigh.kind, weigh.link_name) == ("inlined", "_ZNK8geometry4Grid5weighEd")
    assert (weigh.file, weigh.line) == (str(SOURCES / "shapes.cpp"), marks("shapes.cpp")["weigh"])
    assert sites["geometry::Grid::total() const"].kind == "function"
    assert "geometry::(anonymous namespace)::report" in sites
    assert any(name.startswith("geometry::print_all(") and name.endswith(")::{lambda}::operator()") for name in sites)
    assert not [name for name in sites if name.startswith("_Z") or "[clone" in name]


def test_fortran_names(tmp_path):
    sites = definitions(compile_program(tmp_path, "gfortran -fopenmp", "heat.f90"))
    assert {"simulate", "heat::relax", "heat::relax::mean", "heat::warm"} <= set(sites)
    assert sites["heat::warm._omp_fn.0"].line == marks("heat.f90")["parallel"]


def test_clang_openmp_bodies_are_told_apart(tmp_path):
    (tmp_path / "regions.c").write_text("void work (int);\nvoid run (void) {\n#pragma omp parallel\nwork (1);\n"
                                        "#pragma omp parallel\nwork (2);\n}\n")
    sites = definitions(compile_program(tmp_path, f"clang -fopenmp {LIBRARY}", tmp_path / "regions.c"))
    assert len({name for name, site in sites.items() if "omp_outlined" in name and site.kind == "function"}) == 2
    assert not [name for name in sites if name.startswith(".")]


@pytest.mark.parametrize("flags", ["", "-g0"])
def test_cold_part_belongs_to_its_function(tmp_path, flags):
    binary = compile_program(tmp_path, f"gcc {LIBRARY} {flags}", "loops.c")
    hot, cold = symbols(binary)["rarely"], symbols(binary)["rarely.cold"]
    assert [sites[0].name for sites in resolve(binary, [hot, cold]).values()] == ["rarely", "rarely"]


def test_dwarf_2_unit_in_several_sections(tmp_path):
    binary = compile_program(tmp_path, f"gcc {LIBRARY} -gdwarf-2 -gstrict-dwarf -ffunction-sections", "loops.c")
    ((function, *_, line),) = resolve(binary, [symbols(binary)["triple"]]).values()
    assert (function.name, function.line, line.kind) == ("triple", marks("loops.c")["triple"], "line")


def test_discarded_function_does_not_cover_real_code(tmp_path):
    unused = "".join(f"  sink = {i};\n" for i in range(2000))
    (tmp_path / "gc.c").write_text("volatile int sink;\nint main (void) { sink = 1; sink = 2; return sink; }\n"
                                   f"void unused (void) {{\n{unused}}}\n")
    binary = compile_program(tmp_path, "gcc -ffunction-sections -Wl,--gc-sections", tmp_path / "gc.c")
    assert "unused" not in symbols(binary)
    answers = resolve(binary, list(instructions(binary))).values()
    assert {(sites[0].name, sites[-1].line) for sites in answers if sites and sites[-1].line} == {("main", 2)}


def test_units_of_two_compilers_and_relative_paths(tmp_path):
    (tmp_path / "build").mkdir()
    (tmp_path / "one.c").write_text("int one (void) { return 1; }\n")
    (tmp_path / "two.c").write_text("\nint two (void) { return 2; }\n")
    tool("clang", "-g", "-c", "../two.c", cwd=tmp_path / "build")
    tool("gcc", "-g", *LIBRARY.split(), "../one.c", "two.o", "-o", "both", cwd=tmp_path / "build")
    binary = tmp_path / "build/both"
    answers = resolve(binary, [symbols(binary)["one"], symbols(binary)["two"], 0, 2**64 - 1])
    assert [[(site.file, site.line) for site in sites] for sites in answers.values()] == \
        [[(str(tmp_path / "one.c"), 1)] * 2, [(str(tmp_path / "two.c"), 2)] * 2, [], []]


@pytest.mark.parametrize("version", [4, 5])
def test_paths_of_a_reproducible_build_stay_relative(tmp_path, version):
    (tmp_path / "build").mkdir()
    (tmp_path / "one.c").write_text("int one (void) { return 1; }\n")
    tool("gcc", f"-gdwarf-{version}", f"-fdebug-prefix-map={tmp_path}=.", *LIBRARY.split(), "../one.c", "-o", "one",
         cwd=tmp_path / "build")
    assert definitions(tmp_path / "build/one")["one"].file == "one.c"
