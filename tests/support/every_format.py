"""A tiny run of each format, in which `main` calls two functions, whose names are bytes."""

import json
from xml.sax.saxutils import escape

from support import cube, hpcrun, hpctoolkit_v4 as v4, profiles, tau
from support.otf2_fixture import Trace


def write_xml(folder, names):
    profiles.write_stacks(folder, {("main", name): 1.5 + i for i, name in enumerate(names)})


def write_v4(folder, names):
    lines = [v4.line(2) for _ in names]
    calls = [v4.line(10 + i, v4.function(name, lines[i])) for i, name in enumerate(names)]
    database = v4.Database([v4.entry("main thread", v4.function("main", *calls))])
    database.write(folder, [v4.Thread({"RANK": 0}, {(line, profiles.TIME): 1.5 + i for i, line in enumerate(lines)})])


def write_hpcrun(folder, names):
    hpcrun.write_small(folder, structure=False)
    hpcrun.write_structure(folder / "structs/app.hpcstruct", {hpcrun.APP: hpcrun.app_structure(main=names[0])})


def write_cube(folder, names):
    calls = [cube.Call(name, time=[1.5, i]) for i, name in enumerate(names)]
    cube.Report([cube.Metric("time")], cube.Call("main", *calls)).write(folder / "profile.cubex")


def write_otf2(folder, names):
    trace = Trace(folder, 4)
    trace.threads(1)[0].play(f"0 +main, 1 +{names[0]}, 2 -{names[0]}, 2 +{names[1]}, 7 -{names[1]}, 9 -main")
    trace.write()


def write_tau(folder, names):
    tau.write_run(folder, {"0.0.0": {("main", name): 1.5 + i for i, name in enumerate(names)}}, 2)


def as_text(file, head, part, tail=""):
    def write(folder, names):
        parts = (part.replace("NAME", name).replace("NUMBER", str(i + 1)) for i, name in enumerate(names))
        (folder / file).write_text(head + "".join(parts) + tail)

    return write


def in_xml(name):
    return escape(name.decode("latin-1"), {'"': "&quot;"}).encode("latin-1")


def in_json(name):
    return json.dumps(name.decode("latin-1"), ensure_ascii=False)[1:-1].encode("latin-1")


# How each is written, and how it spells a name.
FORMATS = {
    "experiment.xml": (write_xml, in_xml),
    "meta.db": (write_v4, bytes),
    "hpcrun": (write_hpcrun, in_xml),
    "cube": (write_cube, in_xml),
    "otf2": (write_otf2, bytes),
    "tau": (write_tau, bytes),
    "callgrind": (as_text("callgrind.out", "events: Ir\nfl=w.c\n", "fn=main\ncfn=NAME\ncalls=1 1\n1 NUMBER\nfn=NAME\n1 NUMBER\n"),
                  bytes),
    "folded": (as_text("stacks", "", "main;NAME NUMBER.5\n"), bytes),
    "perf": (as_text("script", "", "app 7 NUMBER.500000: NUMBER cycles:\n\t40NUMBER NAME+0x1 (/app)\n\t500 main+0x1 (/app)\n\n"),
             bytes),
    "chrome": (as_text("trace.json", "[", '{"ph": "X", "name": "NAME", "ts": NUMBER0, "dur": NUMBER.5, "pid": 1, "tid": 1},',
                       '{"ph": "X", "name": "main", "ts": 0, "dur": 50, "pid": 1, "tid": 1}]'), in_json),
    "hpm": (as_text("perfhpm0000.1", " libhpm (Version 2.4.2) summary\n",
                    " Instrumented section: NUMBER - Label: NAME - process: 0\n  Count: 1\n  Wall Clock Time: NUMBER.5 seconds\n"),
            bytes),
    "stat": (as_text("00_a.2D.dot", 'digraph G {\n\tnode [shape=record,style=filled,labeljust=c,height=0.2];\n'
                                    '\t0 [pos="0,0", label="/", fillcolor="#AAAAAA"];\n',
                     '\tNUMBER [pos="0,0", label="NAME", fillcolor="#AAAAAA"];\n\t0 -> NUMBER [label="[NUMBER]"]\n', "}\n"),
             lambda name: in_json(name).replace(b"<", b"\\<").replace(b">", b"\\>")),
}


def write_run(kind, folder, names=(b"first", b"second")):
    """The writers take text, so the names replace stand-ins of their length afterwards."""
    write, spell = FORMATS[kind]
    spelled = {letter * len(spell(name)): spell(name) for letter, name in zip("QZ", names)}
    folder.mkdir(parents=True)
    write(folder, list(spelled))
    for path in [path for path in folder.rglob("*") if path.is_file()]:
        data = path.read_bytes()
        for stand_in, name in spelled.items():
            data = data.replace(stand_in.encode(), name)
        path.write_bytes(data)
    return folder
