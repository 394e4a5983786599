"""Writes the files of hpcrun and hpcstruct, for tests."""

import struct
from dataclasses import dataclass, field
from itertools import count

APP = "/build/app"
ROOT, PARTIAL, MAIN, THREAD, IDLE = "^Primary", "^Partial", "| Main  ", "| Thread", "NoActvty"
NODE, RANK, THREAD_ID, GPU_CONTEXT, GPU_STREAM, CORE = 0x4001, 0xC002, 0xC003, 0xC005, 0xC006, 0x4007


@dataclass
class Metric:
    name: str
    period: int = 1
    real: bool = False
    formula: str = ""
    of_frame: bool = False
    show: int = 1


class Node:
    """`place` is a placeholder's text, an address in APP, or (module, address); a module may be a raw id."""

    def __init__(self, place, *children, cost=(), id=None, unwound=True):
        if isinstance(place, str):
            place = (0, int.from_bytes(place.encode(), "big"))
        self.module, self.address = (APP, place) if isinstance(place, int) else place
        self.children, self.id, self.unwound = children, id, unwound
        self.cost = cost if isinstance(cost, tuple) else (cost,)


@dataclass
class Epoch:
    tree: Node
    metrics: list = field(default_factory=lambda: [Metric("T")])
    flags: int = 0


def text(value):
    return struct.pack(">I", len(value.encode())) + value.encode()


def pairs(values):
    return struct.pack(">I", len(values)) + b"".join(text(name) + text(str(value)) for name, value in values.items())


def flatten(tree, ids):
    """(id, parent's id, node) in preorder."""
    rows, pending = [], [(tree, 0)]
    while pending:
        node, parent = pending.pop()
        rows.append((node.id or next(ids), parent, node))
        pending.extend((child, rows[-1][0]) for child in reversed(node.children))
    return rows


def load_map(rows):
    """The ids of the modules, and the table."""
    paths = ["/build/unused.so", *dict.fromkeys(node.module for *_, node in rows if isinstance(node.module, str))]
    ids = {path: number for number, path in enumerate(paths, 1)}
    return ids, struct.pack(">I", len(ids)) + b"".join(struct.pack(">H", ids[path]) + text(path) + bytes(8) for path in ids)


def metric_table(metrics, trailer):
    return struct.pack(">I", len(metrics)) + b"".join(
        text(metric.name) + text(f"about {metric.name}")
        + struct.pack(">4B2xBB8xQ", 1, 0, 1 + metric.real, metric.of_frame, metric.show, 1, metric.period)
        + text(metric.formula) + text("") + (struct.pack(">HHdQ", 1, 0, 777.0, 5) if trailer else b"") for metric in metrics)


def value_bytes(metric, value):
    return struct.pack(">d" if metric.real else ">Q", value)


def dense_epoch(epoch, ids, trailer):
    rows = flatten(epoch.tree, ids)
    modules, table = load_map(rows)
    out = [b"EPOCH___", struct.pack(">QQI", epoch.flags, 1, 0), pairs({"name": "value"}),
           metric_table(epoch.metrics, trailer), table, struct.pack(">Q", len(rows))]
    for number, parent, node in rows:
        out.append(struct.pack(">iIHQ", number if node.children else -number, parent,
                               modules.get(node.module, node.module), node.address))
        out.extend(map(value_bytes, epoch.metrics, node.cost + (0,) * len(epoch.metrics)))
    return b"".join(out)


def sparse_file(header, epoch, ids, identity):
    rows = flatten(epoch.tree, ids)
    modules, table = load_map(rows)
    tree = b"".join(struct.pack(">IIHQB", number, parent, modules.get(node.module, node.module), node.address, node.unwound)
                    for number, parent, node in rows)
    values, index = [], []
    for number, _, node in rows:
        if any(node.cost):
            index.append(struct.pack(">IQ", number, len(values)))
            values.extend(value_bytes(epoch.metrics[k], value) + struct.pack(">H", k) for k, value in enumerate(node.cost) if value)
    tuples = struct.pack(">H", len(identity)) + b"".join(
        struct.pack(">HQQ", kind, number, number if kind >> 14 == 3 else 0) for kind, number in identity)
    sections = [header, table, struct.pack(">Q", len(rows)) + tree, metric_table(epoch.metrics, True), bytes(2),
                b"".join([tuples, struct.pack(">QI", len(values), len(index)), *values, *index, b"end!", struct.pack(">Q", len(values))])]
    out, footer = b"", b""
    for section in sections:
        footer += struct.pack(">QQ", len(out), len(out) + len(section))
        out += section + bytes(-len(section) % 64)
    return out + footer + struct.pack(">Q", len(out)) + b"HPCRUNsm"


def write_profile(folder, *epochs, version=4, trailer=True, rank=0, thread=0, host=0xA1, pid=100, program="app",
                  identity=None, header=None):
    """An epoch may be just its tree. Nodes without an id get even ones from 1000."""
    epochs = [epoch if isinstance(epoch, Epoch) else Epoch(epoch) for epoch in epochs]
    ids = count(1000, 2)
    head = f"HPCRUN-profile____{version:02}.00b".encode() + pairs({
        "program-name": program, "program-path": "/wrong/vdso", "mpi-rank": rank, "thread-id": thread,
        "host-id": f"{host:x}", "process-id": pid, **(header or {})})
    if version >= 4:
        content = sparse_file(head, *epochs, ids, identity or [(NODE, host), (RANK, rank), (CORE, 7), (THREAD_ID, thread)])
    else:
        content = head + b"".join(dense_epoch(epoch, ids, trailer) for epoch in epochs)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{program}-{rank:06}-{thread:03}-{host:08x}-{pid}-0.hpcrun"
    path.write_bytes(content)
    return path


def write_trace(profile, records, flags=0):
    """`records` are (time, node id). Without `flags` it is version 01.00."""
    header = b"HPCRUN-trace______" + (b"01.00b" if flags is None else b"01.01b" + struct.pack(">Q", flags))
    path = profile.with_suffix(".hpctrace")
    path.write_bytes(header + b"".join(struct.pack(">QI", *record) + bytes(4 * ((flags or 0) & 1)) for record in records))
    return path


def write_structure(path, modules, version="4.9"):
    """`modules` maps a module's path to the XML inside it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    body = "".join(f'<LM i="2" n="{module}" v="{{}}">{xml}</LM>' for module, xml in modules.items())
    path.write_text(f'<?xml version="1.0"?>\n<!DOCTYPE HPCToolkitStructure [\n<!ELEMENT LM (F)*>\n]>\n'
                    f'<HPCToolkitStructure i="0" version="{version}" n="">{body}</HPCToolkitStructure>\n')
    return path


def app_structure(source="a.c", main="main"):
    """main at 0x100 calls from lines 11 and 12; work at 0x200 has a loop with `sq` inlined into it."""
    return f"""<F n="{source}">
<P n="{main}" l="10" v="{{[0x100-0x101)}}"><C l="11" v="{{[0x100-0x110)}}" t="0x200"/><S l="12" v="{{[0x110-0x120)}}"/></P>
<P n="work" ln="_Z4workv" l="20" v="{{[0x200-0x201)}}"><S l="20" v="{{[0x200-0x210) [0x240-0x250)}}"/>
 <L l="21" f="{source}" v="{{[0x210-0x211)}}"><S l="22" v="{{[0x210-0x220)}}"/>
  <A n="" f="{source}" l="23" v="{{}}"><A n="sq" f="a.h" l="1" v="{{}}"><S l="2" v="{{[0x220-0x230)}}"/></A></A></L></P></F>"""


def stack(*places, **leaf):
    """A tree of one call path."""
    node = Node(places[-1], **leaf)
    for place in reversed(places[:-1]):
        node = Node(place, node)
    return node


def write_small(folder, structure=True, **options):
    """One thread that spends 5 in work's loop."""
    if structure:
        write_structure(folder / "structs/app.hpcstruct", {APP: app_structure()})
    return write_profile(folder, stack(ROOT, MAIN, 0x10F, 0x210, cost=5, id=7), **options)
