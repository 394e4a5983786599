"""Loops from machine code: their lines, their nesting, and their place among inlined calls."""

import pytest

from support.binaries import AARCH64, LIBRARY, compile_program, instructions, marks, outline, resolve, symbols

MARKS = marks("loops.c")


def answers_for(binary):
    return [sites for sites in resolve(binary, list(instructions(binary))).values() if sites]


@pytest.fixture(scope="module", params=[
    f"gcc {LIBRARY}", f"gcc {LIBRARY} -O0", f"gcc {LIBRARY} -O3 -march=skylake-avx512 -fno-plt -fcf-protection",
    "gcc -nostdlib -no-pie -fno-pie -Wl,-e,triple,--unresolved-symbols=ignore-all",
    f"clang {LIBRARY} -fuse-ld=lld", f"clang {LIBRARY} -O0",
    AARCH64, f"{AARCH64} -O0", f"{AARCH64} -march=armv8.3-a+sve -mbranch-protection=standard",
])
def answers(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("loops")
    return answers_for(compile_program(folder, request.param, "loops.c"))


def outlines(answers, function, source_marks=MARKS):
    return {outline(sites[1:], source_marks) for sites in answers if sites[0].name == function} - {""}


def deepest_at(answers, mark):
    """The outline of a line's instructions, leaving out those that were hoisted from its loops."""
    return max((outline(sites, MARKS) for sites in answers if sites[-1].line == MARKS[mark]), key=len)


def test_nested_loops(answers):
    assert outlines(answers, "triple") == {"@i", "@i > @j", "@i > @j > @k", "@i > @m"}


def test_loops_among_inlined_calls(answers):
    found = outlines(answers, "host")
    assert "@row > sum_row > @column > square" in found
    assert all(path.startswith("@row > sum_row > @column") for path in found if "@column" in path)
    assert all(path.startswith("@row") for path in found if "@" in path)


def test_continue_and_break_make_one_loop(answers):
    assert outlines(answers, "skipping") == {"@skipping"}


def test_cases_of_a_jump_table_are_in_the_loop(answers):
    assert outlines(answers, "dispatch") == {"@dispatch", "@dispatch > @case_loop"}
    assert deepest_at(answers, "case_first") == deepest_at(answers, "case_last") == "dispatch > @dispatch"
    assert deepest_at(answers, "case_return") == "dispatch"


def test_computed_gotos_make_a_loop(answers):
    assert deepest_at(answers, "operation") != "interpret"


def test_loop_with_two_entries(answers):
    assert deepest_at(answers, "entry_one") == deepest_at(answers, "entry_two") != "two_entries"


def test_calls_that_do_not_return_close_no_loop(answers):
    assert outlines(answers, "checked") == set()


def test_cold_code_is_in_its_loop(answers):
    assert deepest_at(answers, "cold") == "rarely > @rarely"


def test_vectorised_loop(answers):
    assert outlines(answers, "scale") == {"@step", "@step > @vector"}


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cpp_loops_over_inlined_iterators(tmp_path, compiler):
    answers = answers_for(compile_program(tmp_path, compiler, "shapes.cpp"))
    found = outlines(answers, "geometry::Grid::total() const", marks("shapes.cpp"))
    assert "@rows > @values > geometry::Grid::weigh(double) const" in found
    assert all(path.startswith("@rows") for path in found if "@" in path)
    (lambda_loop,) = {(sites[i - 1].name, site.file) for sites in answers for i, site in enumerate(sites)
                      if site.kind == "loop" and sites[0].name.startswith("geometry::print_all") and i > 1}
    assert "std::for_each<" in lambda_loop[0] and lambda_loop[1].endswith("/stl_algo.h")


def test_fortran_loops(tmp_path):
    answers = answers_for(compile_program(tmp_path, "gfortran", "heat.f90"))
    found = outlines(answers, "heat::relax", marks("heat.f90"))
    assert "@time > @columns > @cells > heat::relax::mean" in found
    assert {path for path in found if "mean" not in path} == {"@time", "@time > @columns", "@time > @columns > @cells"}


def test_other_architectures_have_no_loops(tmp_path):
    binary = compile_program(tmp_path, f"clang --target=powerpc64le-linux-gnu -fuse-ld=lld {LIBRARY}", "loops.c")
    assert {site.kind for sites in answers_for(binary) for site in sites} == {"function", "inlined", "line"}


def assemble(folder, body, command=f"gcc {LIBRARY}", rest=""):
    """A function `f`. The assembler gives each instruction its own line, and `body` starts on line 2."""
    (folder / "f.s").write_text(f".text; .type f, %function; f:\n{body}\n.size f, . - f\n{rest}\n")
    return compile_program(folder, command, folder / "f.s")


def loops_at(binary, *labels):
    places = symbols(binary)
    answers = resolve(binary, [places[label] for label in labels])
    return [[site.line for site in sites if site.kind == "loop"] for sites in answers.values()]


@pytest.mark.parametrize("callee, is_loop", [
    ("abort@PLT", False), ("*exit@GOTPCREL(%rip)", False), ("_gfortran_stop_string@PLT", False), ("die", False),
    ("puts@PLT", True), ("leave_by_tail_call", True),
])
def test_what_follows_a_call(tmp_path, callee, is_loop):
    rest = (".type die, %function; die: call exit@PLT; .size die, . - die\n"
            ".type leave_by_tail_call, %function; leave_by_tail_call: jmp puts@PLT\n"
            ".size leave_by_tail_call, . - leave_by_tail_call")
    binary = assemble(tmp_path, f"je 2f\ncheck: jb 1f\nret\n1: call {callee}\n2: jmp check", rest=rest)
    assert loops_at(binary, "check") == [[3] if is_loop else []]


def test_avx512_that_capstone_lacks(tmp_path):
    body = ("top: vpternlogd $0xc3, 0xc3c3(%rax,%rbx,4), %zmm1, %zmm2\nvpdpbusd %zmm3, %zmm0, %zmm0\n"
            "vpsrlq $0xe9, %zmm1, %zmm2\nkmovq %rbx, %k0\nvzeroupper\njne top\nafter: ret")
    assert loops_at(assemble(tmp_path, body), "top", "after") == [[7], []]


def test_table_that_cannot_be_read(tmp_path):
    body = "top: je out\njmp *(%rdi,%rax,8)\n.p2align 4\none: jmp top\ntwo: jmp top\nout: ret"
    assert loops_at(assemble(tmp_path, body), "one", "two", "out") == [[2], [2], []]


def test_aarch64_table_as_gcc_writes_it(tmp_path):
    body = ("top: cbz x3, out\nb choose\nbefore: b top\nchoose: cmp w0, 1\nb.hi out\nadrp x1, table\n"
            "add x1, x1, :lo12:table\nldrb w1, [x1, w0, uxtw]\nadr x2, base\nadd x1, x2, w1, sxtb #2\nbr x1\n"
            "base: b top\nunused: b top\nout: ret")
    rest = ".section .rodata; .byte 0; table: .byte (before - base) / 4, 0, 1"
    binary = assemble(tmp_path, body, AARCH64, rest)
    assert loops_at(binary, "before", "base", "unused", "out") == [[2], [2], [], []]


def test_loops_ten_thousand_deep_and_many_side_by_side(tmp_path):
    depth = 10_000
    body = [f".L{i}: inc %eax" for i in range(depth)] + ["core: inc %eax"]
    body += [f"jne .L{i}" for i in reversed(range(depth))] + ["1: jne 1b"] * 100_000 + ["last: jne last", "ret"]
    core, last = loops_at(assemble(tmp_path, "\n".join(body)), "core", "last")
    assert core == list(range(2 * depth + 2, depth + 2, -1)) and last == [len(body)]


def test_tangle_keeps_its_function_and_lines(tmp_path):
    depth = 3000
    body = ["je .Lside"] + [f".L{i}: inc %eax" for i in range(depth)] + ["core: inc %eax"]
    body += [f"jne .L{i}" for i in reversed(range(depth))] + ["ret", ".Lside:"] + ["jb core"] * depth + ["ret"]
    binary = assemble(tmp_path, "\n".join(body))
    (sites,) = resolve(binary, [symbols(binary)["core"]]).values()
    assert [(site.kind, site.line) for site in sites] == [("function", 2), ("line", depth + 3)]
