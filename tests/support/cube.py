"""Writes Cube reports. A test gives each call path's own cost; the way that is stored is chosen per metric."""

import gzip
import struct
import zlib
from dataclasses import dataclass, field
from xml.sax.saxutils import escape, quoteattr

FORMATS = {"DOUBLE": "d", "FLOAT": "d", "MINDOUBLE": "d", "MAXDOUBLE": "d", "INTEGER": "q", "INT8": "b", "UINT8": "B",
           "INT16": "h", "UINT16": "H", "INT32": "i", "UINT32": "I", "INT64": "q", "UINT64": "Q", "TAU_ATOMIC": "I4d",
           "RATE": "2d", "COMPLEX": "2d", "NDOUBLES(3)": "3d", "HISTOGRAM(2)": "4d", "SCALE_FUNC": "d"}


@dataclass
class Metric:
    name: str
    kind: str = "EXCLUSIVE"
    dtype: str = "DOUBLE"
    unit: str = "sec"
    children: list = field(default_factory=list)
    tags: dict = field(default_factory=dict)  # further elements, such as cubepl
    ghost: bool = False
    as_stored: bool = False  # the values given for an INCLUSIVE metric are inclusive already


class Call:
    """Keyword arguments that are not named here are metrics, each with a value for every location id."""

    def __init__(self, name, *children, paradigm="compiler", role="function", mod="app.c", site=None, parameters=None,
                 **values):
        self.region = (name, paradigm, role, mod)
        self.children, self.site, self.parameters, self.values = children, site, parameters or {}, values


def preorder(roots):
    stack = list(reversed(roots))
    while stack:
        item = stack.pop()
        yield item
        stack.extend(reversed(item.children))


def nested(roots, opening, closing):
    stack, parts = list(reversed(roots)), []
    while stack:
        item = stack.pop()
        parts.append(closing if item is None else opening(item))
        if item is not None:
            stack += [None, *reversed(item.children)]
    return "".join(parts)


def elements(**texts):
    return "".join(f"<{tag}>{escape(str(text))}</{tag}>" for tag, text in texts.items())


def location(number, rank, name="thread", kind="thread"):
    return f'<location Id="{number}">{elements(name=name, rank=rank, type=kind)}</location>'


def group(rank, inside, kind="process"):
    return f'<locationgroup Id="{rank}">{elements(name=f"Rank {rank}", rank=rank, type=kind)}{inside}</locationgroup>'


def node(name, kind, inside):
    return f'<systemtreenode Id="0">{elements(name=name, **{"class": kind})}{inside}</systemtreenode>'


def machine(ranks, threads=1):
    groups = (group(r, "".join(location(r * threads + t, t) for t in range(threads))) for r in range(ranks))
    return node("machine Linux", "machine", node("node n1", "node", "".join(groups)))


def tar_member(name, data, size_field=None, kind=b"0"):
    """The checksum is wrong, as some versions of Cube write it."""
    header = bytearray(512)
    header[:len(name)] = name.encode()
    header[124:136] = size_field or b"%011o\0" % len(data)
    header[148:157] = b"000001\0 " + kind
    header[257:265] = b"ustar\x0000"
    return bytes(header) + data + bytes(-len(data) % 512)


def tar(members):
    return b"".join(tar_member(name, data) for name, data in members.items()) + bytes(1024)


class Report:
    def __init__(self, metrics, *roots, system=None, attributes=None, topologies=""):
        self.metric_roots, self.roots = metrics, roots
        self.calls = list(preorder(roots))
        self.system, self.attributes, self.topologies = system or machine(2), attributes or {}, topologies
        self.width = self.system.count("<location ")
        # Ids have gaps or run backwards, so that nothing can take them for positions.
        self.metrics = {2 * i: metric for i, metric in enumerate(preorder(metrics))}
        self.ids = {call: len(self.calls) - 1 - i for i, call in enumerate(self.calls)}
        self.regions = {region: i for i, region in enumerate(dict.fromkeys(call.region for call in self.calls))}

    def metric_tag(self, metric):
        number = next(key for key, other in self.metrics.items() if other is metric)
        ghost = ' viztype="GHOST"' if metric.ghost else ""
        return f'<metric id="{number}" type="{metric.kind}"{ghost}>' + elements(
            disp_name=metric.name.title(), uniq_name=metric.name, dtype=metric.dtype, uom=metric.unit, **metric.tags)

    def call_tag(self, call):
        site = f' mod="{call.site[0]}" line="{call.site[1]}"' if call.site else ""
        return f'<cnode id="{self.ids[call]}"{site} calleeId="{self.regions[call.region]}">' + "".join(
            f'<parameter partype="string" parkey="{key}" parvalue="{value}"/>' for key, value in call.parameters.items())

    def xml(self, version="4.4", severity=""):
        attributes = "".join(f"<attr key={quoteattr(k)} value={quoteattr(str(v))}/>" for k, v in self.attributes.items())
        regions = "".join(
            f'<region id="{i}" mod="{mod}" begin="10" end="-1">'
            + (elements(name=name, descr=paradigm) if version < "4" else elements(name=name, paradigm=paradigm, role=role))
            + "</region>" for (name, paradigm, role, mod), i in self.regions.items())
        return (f'<?xml version="1.0" encoding="UTF-8"?>\n<cube version="{version}">{attributes}'
                f'<metrics>{nested(self.metric_roots, self.metric_tag, "</metric>")}</metrics>'
                f'<program>{regions}{nested(self.roots, self.call_tag, "</cnode>")}</program>'
                f"<system>{self.system}<topologies>{self.topologies}</topologies></system>{severity}</cube>").encode()

    def rows(self, metric):
        """The stored row of each call path, or None, in the order that the metric's kind prescribes."""
        rows = {call: call.values.get(metric.name) for call in self.calls}
        if metric.kind != "INCLUSIVE":
            return list(rows.values())
        for call in [] if metric.as_stored else reversed(self.calls):
            parts = [rows[part] for part in (call, *call.children) if rows[part]]
            rows[call] = [sum(column) for column in zip(*parts)] or None
        order = []
        for root in self.roots:
            order += [root, *(child for call in preorder([root]) for child in call.children)]
        return [rows[call] for call in order]

    def members(self, order="<", dense=False, compress=False):
        members = {}
        for number, metric in self.metrics.items():
            rows = self.rows(metric)
            if not any(rows):
                continue
            layout = struct.Struct(order + FORMATS[metric.dtype])
            listed = [i for i, row in enumerate(rows) if row or dense]
            packed = [b"".join(pack(layout, value) for value in rows[i] or [0] * self.width) for i in listed]
            index = b"CUBEX.INDEX" + struct.pack(order + "IHB", 1, 0, 3 if dense else 1)
            name = f"ghost_{number}" if metric.ghost else str(number)
            members[name + ".data"] = deflate(packed, order) if compress else b"CUBEX.DATA" + b"".join(packed)
            members[name + ".index"] = index + (b"" if dense else struct.pack(f"{order}I{len(listed)}I", len(listed), *listed))
        members["anchor.xml"] = gzip.compress(self.xml(), mtime=0) if compress else self.xml()
        return members

    def write(self, path, **options):
        path.write_bytes(tar(self.members(**options)))
        return path

    def cube3(self):
        matrices = "".join(
            f'<matrix metricId="{number}">' + "".join(
                f'<row cnodeId="{self.ids[call]}">\n' + "\n".join(map(str, call.values[metric.name])) + "</row>"
                for call in self.calls if metric.name in call.values) + "</matrix>"
            for number, metric in self.metrics.items())
        text = self.xml("3.0", f"<severity>{matrices}</severity>")
        return text.replace(b"locationgroup", b"process").replace(b"location", b"thread").replace(b"systemtreenode", b"node")


def pack(layout, value):
    return layout.pack(*value) if isinstance(value, tuple) else layout.pack(value)


def deflate(rows, order):
    """The streams lie in the reverse of the rows' order."""
    streams = [zlib.compress(row) for row in rows]
    table, offset = b"", sum(map(len, streams))
    for i, stream in enumerate(streams):
        offset -= len(stream)
        table += struct.pack(order + "3q", i * len(rows[0]), offset, len(stream))
    return b"ZCUBEX.DATA" + struct.pack(order + "q", len(rows)) + table + b"".join(reversed(streams))


def cells(hpcview, path, metric, column="exclusive"):
    """{name of a context: its value on each location}, without the contexts that have none."""
    width = hpcview.value(path, "SELECT count(*) FROM locations")
    found = {}
    for row in hpcview.rows(path, f"SELECT name, location_id, {column} AS value FROM location_profile JOIN contexts ON "
                                  f"id = context_id WHERE metric = '{metric}' AND {column} != 0 AND parent_id NOTNULL"):
        found.setdefault(row["name"], [0] * width)[row["location_id"]] += row["value"]
    return found


def metrics(hpcview, path):
    return {row["name"]: row for row in hpcview.rows(
        path, "SELECT m.*, p.name AS parent FROM metrics m LEFT JOIN metrics p ON p.id = m.parent_id ORDER BY m.id")}


def notes(hpcview, path):
    return {row["name"]: row["message"] for row in hpcview.rows(path, "SELECT name, message FROM notes")}
