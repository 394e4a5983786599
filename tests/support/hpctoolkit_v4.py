"""Writes HPCToolkit databases of format 4."""

import struct
from collections import defaultdict
from dataclasses import dataclass, field

INSIDE, CALL, INLINED = range(3)
FUNCTION, LOOP, LINE, INSTRUCTION = range(4)
ID_KINDS = ["SUMMARY", "NODE", "RANK", "THREAD", "GPUDEVICE", "GPUCONTEXT", "GPUSTREAM", "CORE"]
MODULE = "/bin/app"


@dataclass(eq=False)
class Context:
    type: int
    relation: int
    children: tuple = ()
    name: str | None = None
    file: str | None = None
    line: int = 0
    address: int = 0
    listed: bool = True
    id: int = 0
    offset: int = 0  # in meta.db, once written


def entry(name, *children):
    return Context(FUNCTION, CALL, children, name)


def function(name, *children, file="w.c", line=1, relation=CALL):
    return Context(FUNCTION, relation, children, name, file, line)


def loop(number, *children, file="w.c"):
    return Context(LOOP, INSIDE, children, None, file, number)


def line(number, *children, file="w.c", relation=INSIDE):
    return Context(LINE, relation, children, None, file, number)


def instruction(address, *children, relation=CALL, listed=True):
    return Context(INSTRUCTION, relation, children, address=address, listed=listed)


@dataclass
class Thread:
    """`costs` maps (context, metric) to what was measured there; None is the context above all others."""

    ids: dict
    costs: dict = field(default_factory=dict)
    samples: list = field(default_factory=list)  # (time, context or id)
    summary: bool = False


class Image:
    """A file that grows at its end."""

    def __init__(self, tag, n_sections):
        self.data = bytearray(b"HPCTOOLKIT" + tag + b"\4\0" + bytes(16 * n_sections))

    def add(self, data):
        self.data += bytes(-len(self.data) % 8) + data
        return len(self.data) - len(data)

    def string(self, text):
        return self.add(text.encode() + b"\0") if text else 0

    def section(self, index, data):
        struct.pack_into("<QQ", self.data, 16 + 16 * index, len(data), self.add(data))

    def table(self, index, records):
        """The offset of each of `records`, by its key."""
        start, stride = self.add(b"".join(records.values())), len(next(iter(records.values()), b""))
        self.section(index, struct.pack("<QIHxx", start, len(records), stride))
        return {key: start + stride * number for number, key in enumerate(records)}

    def write(self, path, footer):
        self.add(footer)
        path.write_bytes(self.data)


class Database:
    """`padding` lengthens the records as a later minor version may; `draft` is the layout of spring 2022."""

    def __init__(self, entries, metrics=("CPUTIME (sec)",), scopes=("point", "function", "lex_aware", "execution"),
                 padding=0, draft=False):
        self.entries, self.metrics, self.scopes = entries, metrics, scopes
        self.padding, self.draft = bytes(padding), draft
        self.contexts, self.parents = list(entries), dict.fromkeys(entries)
        for context in self.contexts:
            self.contexts += context.children
            self.parents.update(dict.fromkeys(context.children, context))
        # hpcprof's ids follow no order of the tree.
        for number, context in enumerate(self.contexts[1::2] + self.contexts[::2]):
            context.id = 2 * number + 1

    def write(self, folder, threads):
        folder.mkdir(exist_ok=True)
        self.write_meta(folder / "meta.db")
        self.write_profiles(folder / "profile.db", threads)
        if any(thread.samples for thread in threads):
            self.write_trace(folder / "trace.db", threads)
        return folder

    def value_id(self, metric, scope):
        return self.metrics.index(metric) * len(self.scopes) + self.scopes.index(scope)

    def metrics_section(self, image):
        records = []
        for metric in self.metrics:
            if self.draft:
                instances = [struct.pack("<QHHxxxxQ", image.string(scope), 0, self.value_id(metric, scope), 0)
                             for scope in self.scopes]
                records.append(struct.pack("<QQQ", image.string(metric), len(instances), image.add(b"".join(instances))))
            else:
                instances = [struct.pack("<QQ", image.add(struct.pack("<QQ", image.string(scope), 0)),
                                         self.value_id(metric, scope)) + self.padding for scope in self.scopes]
                records.append(struct.pack("<QQQQ", image.string(metric), image.add(b"".join(instances)), 0,
                                           len(instances)) + self.padding)
        return struct.pack("<QIBBB17x", image.add(b"".join(records)), len(records), len(records[0]), len(instances[0]), 24)

    def write_meta(self, path):
        image = Image(b"meta", 8)
        image.section(0, struct.pack("<QQ", image.string("app"), image.string("a test")))
        names = [image.string(kind) for kind in ID_KINDS]
        image.section(1, struct.pack("<QB", image.add(struct.pack(f"<{len(names)}Q", *names)), len(names)))
        image.section(2, self.metrics_section(image))
        module = image.table(5, {MODULE: struct.pack("<QQ", 0, image.string(MODULE)) + self.padding})[MODULE]
        files = image.table(6, {name: struct.pack("<QQ", 0, image.string(name)) + self.padding
                                for name in dict.fromkeys(context.file for context in self.contexts) if name})
        functions = image.table(7, {
            (name, file, number): struct.pack("<QQQQQ", image.string(name), module, 0x40, files.get(file, 0), number)
            + self.padding
            for name, file, number in dict.fromkeys((c.name, c.file, c.line) for c in self.contexts if c.type == FUNCTION)})

        def record(context):
            if context.type == FUNCTION:
                flags, words = (0, []) if context.name is None else (1, [functions[context.name, context.file, context.line]])
            elif context.type == INSTRUCTION:
                flags, words = 4, [module, context.address]
            else:
                flags, words = 2, [files[context.file], context.line]
            return (struct.pack("<QQIBBBB", *children[context], context.id, flags, context.relation, context.type, len(words))
                    + bytes(0 if self.draft else 8) + struct.pack(f"<{len(words)}Q", *words))

        def add_siblings(siblings):
            records = {sibling: record(sibling) for sibling in siblings if sibling.listed}
            start = offset = image.add(b"".join(records.values()))
            for sibling, data in records.items():
                sibling.offset, offset = offset, offset + len(data)
            return offset - start, start if records else 0

        children = {}
        for context in reversed(self.contexts):
            children[context] = add_siblings(context.children)
        if self.draft:
            image.section(3, struct.pack("<QQ", *add_siblings(self.entries)))
        else:
            records = [struct.pack("<QQIIQ", *children[context], context.id, 1, image.string(context.name)) + self.padding
                       for context in self.entries]
            image.section(3, struct.pack("<QHB", image.add(b"".join(records)), len(records), len(records[0])))
        image.write(path, b"_meta.db")

    def propagate(self, costs):
        """The stored values, by context id and value id."""
        stored = defaultdict(lambda: defaultdict(float))
        for (context, metric), cost in costs.items():
            scopes = set(self.scopes)
            while True:
                for scope in scopes:
                    stored[context.id if context else 0][self.value_id(metric, scope)] += cost
                if context is None:
                    break
                scopes -= {"point"} if context.relation == INSIDE else {"point", "function", "lex_aware"}
                context = self.parents[context]
        return stored

    def pack_costs(self, costs):
        """A profile's values, and its index."""
        values, index = [], []
        for context, by_id in sorted(self.propagate(costs).items()):
            index.append(struct.pack("<IQ", context, len(values)))
            values += [struct.pack("<Hd", *pair) for pair in sorted(by_id.items())]
        return b"".join(values), b"".join(index)

    def write_profiles(self, path, threads):
        image = Image(b"prof", 2)
        records = []
        everything = Thread({}, {}, summary=True)
        for costs in {id(thread.costs): thread.costs for thread in threads}.values():
            everything.costs.update(costs)
        for thread in [everything, *threads]:
            values, index = self.pack_costs(thread.costs)
            ids = [struct.pack("<BxHIQ", ID_KINDS.index(kind), kind == "NODE", 0 if kind == "NODE" else number, number)
                   for kind, number in thread.ids.items()]
            records.append(struct.pack("<QQQQQ", len(values) // 10, image.add(values), len(index) // 12, image.add(index),
                                       image.add(struct.pack("<Q", len(ids)) + b"".join(ids)) if ids else 0)
                           + (b"" if self.draft else struct.pack("<Q", thread.summary) + self.padding))
        image.section(0, struct.pack("<QIBxxx", image.add(b"".join(records)), len(records), len(records[0])))
        image.write(path, b"_prof.db")

    def write_trace(self, path, threads):
        image = Image(b"trce", 1)
        records = []
        for number, thread in enumerate(threads, 1):
            data = b"".join(struct.pack("<QI", time, getattr(context, "id", context)) for time, context in thread.samples)
            start = image.add(data)
            records.append(struct.pack("<QQQ", number, start, start + len(data)) + self.padding)
        # The stated time range is wrong, as it can be in real files.
        image.section(0, struct.pack("<QIBxxxQQ", image.add(b"".join(records)), len(records), len(records[0]), 1, 2))
        image.write(path, b"trace.db")
