"""Writes HPCToolkit databases of the XML generation."""

import struct
from xml.sax.saxutils import quoteattr


def tag(element, *children, **attributes):
    """An element; an attribute's underscores are dashes, and one that is None is left out."""
    text = "".join(f" {key.replace('_', '-')}={quoteattr(str(value))}"
                   for key, value in attributes.items() if value is not None)
    return f"<{element}{text}>{''.join(children)}</{element}>\n"


def values(by_column):
    return "".join(f'<M n="{column}" v="{value:g}"/>' for column, value in by_column.items())


def raw_metric(column, name):
    return tag("Metric", i=column, n=name, v="raw", t="nil")


def summary_metric(column, name, statistic="Sum", view=None, **attributes):
    """The inclusive column and, after it, the exclusive one."""
    formula = tag("MetricFormula", t="view", frm=view) if view else ""
    order = attributes.pop("o", None)
    return (tag("Metric", formula, i=column, n=f"{name}:{statistic} (I)", o=order, v="derived-incr", t="inclusive",
                **attributes)
            + tag("Metric", formula, i=column + 1, n=f"{name}:{statistic} (E)", o=-1, v="derived-incr", t="exclusive",
                  **attributes))


def metric_db(name, glob="*.metric-db"):
    return "".join(tag("MetricDB", i=column, n=f"{name} ({flavour})", db_glob=glob, db_id=column, db_num_metrics=2)
                   for column, flavour in enumerate("IE"))


def trace_db(ticks_per_second=None):
    return tag("TraceDB", i=0, db_glob="*.hpctrace", u=ticks_per_second)


class Experiment:
    """Makes the elements of the tree, and keeps the tables that they refer to."""

    def __init__(self, *declarations, version="2.2"):
        self.declarations = declarations
        self.version = version
        self.tables = {"LoadModule": {}, "File": {}, "Procedure": {}}

    def entry(self, table, name):
        entries = self.tables[table]
        return None if name is None else entries.setdefault(name, 10 + 3 * len(entries))

    def frame(self, name, *children, file="w.c", line=1, module="/bin/app", element="PF"):
        return tag(element, *children, n=self.entry("Procedure", name), f=self.entry("File", file), l=line,
                   lm=self.entry("LoadModule", module))

    def alien(self, name, *children, file, line=1):
        return self.frame(name, *children, file=file, line=line, element="Pr")

    def loop(self, line, *children, file=None):
        return tag("L", *children, l=line, f=self.entry("File", file))

    @staticmethod
    def call(line, *children):
        return tag("C", *children, l=line)

    @staticmethod
    def statement(line, by_column=None, **ids):
        return tag("S", values(by_column or {}), l=line, **ids)

    def text(self, *tree):
        tables = [tag(f"{table}Table", *(tag(table, i=number, n=name) for name, number in entries.items()))
                  for table, entries in self.tables.items()]
        profile = tag("SecCallPathProfile", tag("SecHeader", *self.declarations, *tables),
                      tag("SecCallPathProfileData", *tree), i=0, n="app")
        return '<?xml version="1.0"?>\n' + tag("HPCToolkitExperiment", tag("Header", n="app"), profile,
                                                version=self.version)

    def write(self, folder, *tree, name="experiment.xml"):
        folder.mkdir(exist_ok=True)
        (folder / name).write_text(self.text(*tree), encoding="utf-8")
        return folder / name


def side_name(rank, thread, extension, host="a8c00471", pid=77, program="my-app"):
    return f"{program}-{rank:06}-{thread:03}-{host}-{pid}-0.{extension}"


def metric_db_bytes(n_rows, by_id):
    """Two columns, in which a statement has the same value."""
    rows = b"".join(struct.pack(">dd", *[by_id.get(row + 1, 0)] * 2) for row in range(n_rows))
    return b"HPCPROF-metricdb__00.10b" + struct.pack(">II", n_rows, 2) + rows


def trace_bytes(samples, version="01.01", flags=0):
    header = f"HPCRUN-trace______{version}b".encode() + (b"" if version == "01.00" else struct.pack(">Q", flags))
    return header + b"".join(struct.pack(">QI", *sample) + bytes(4 * (flags & 1)) for sample in samples)


def merged_bytes(parts):
    """As hpcviewer merges side files; `parts` maps (rank, thread) to a file's bytes."""
    index, offset = b"", 8 + 16 * len(parts)
    for (rank, thread), data in parts.items():
        index += struct.pack(">IIQ", rank, thread, offset)
        offset += len(data)
    return struct.pack(">II", 3, len(parts)) + index + b"".join(parts.values()) + bytes.fromhex("ffffffffdeadf00d")
