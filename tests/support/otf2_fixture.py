"""Writes OTF2 archives record by record, through libotf2's own writer, which checks next to nothing.

A record's fields are given in the order of its OTF2_*Writer function. Text stands for a string definition.
"""

import _otf2 as otf2

NONE = 0xFFFFFFFF  # an undefined reference
CHUNK = 256 * 1024
BIG = 1 << 40  # added to every timestamp, so that a reader must subtract the global offset

_FLUSH = otf2.FlushCallbacks(pre_flush=lambda *_: otf2.FLUSH, post_flush=lambda *_: 0)
_FLUSH.post_flush = type(_FLUSH.post_flush)()  # with none, the library adds no BUFFER_FLUSH events


class Location:
    """Any record is a method: `MpiSend(time, receiver, comm, tag, bytes)`."""

    def __init__(self, trace, number):
        self.trace = trace
        self.id = number
        self.events = []
        self.clock_offsets = []
        self.mappings = {}  # by kind: a list, or a dict for a sparse map

    def __getattr__(self, record):
        return lambda time, *fields, **attributes: self.events.append((record, time, fields, attributes))

    def play(self, script):
        """Enters and leaves: "0 +main, 5 -main"."""
        for step in script.split(","):
            time, action = step.split(maxsplit=1)
            (self.Enter if action[0] == "+" else self.Leave)(int(time), self.trace.region(action[1:].strip()))
        return self

    def reading(self, time, metric, *values):
        types = [otf2.TYPE_DOUBLE if isinstance(value, float) else otf2.TYPE_UINT64 for value in values]
        values = [otf2.MetricValue(**{"floating_point" if isinstance(value, float) else "unsigned_int": value})
                  for value in values]
        self.Metric(time, metric, types, values)


class Trace:
    """By default a tick is a second, and there is one host."""

    def __init__(self, folder, ticks_per_second=1):
        self.folder = folder
        self.anchor = folder / "traces.otf2"
        self.ticks_per_second = ticks_per_second
        self.start = 0
        self.definitions = []
        self.locations = []
        self.markers = []
        self.strings = {}
        self.regions = {}
        self.attributes = {}
        self.define("SystemTreeNode", 0, "cluster", "machine", NONE)
        self.define("SystemTreeNode", 1, "n1", "node", 0)

    def define(self, record, *fields):
        self.definitions.append((record, fields))
        return fields[0]

    def region(self, name, role=otf2.REGION_ROLE_FUNCTION, paradigm=otf2.PARADIGM_USER, file="app.c", line=1,
               number=None):
        if name not in self.regions:
            self.regions[name] = self.define("Region", len(self.regions) if number is None else number, name, name,
                                             "", role, paradigm, otf2.REGION_FLAG_NONE, file, line, 0)
        return self.regions[name]

    def process(self, number, node=1):
        return self.define("LocationGroup", number, f"P{number}", otf2.LOCATION_GROUP_TYPE_PROCESS, node, NONE)

    def location(self, number, group, kind=otf2.LOCATION_TYPE_CPU_THREAD, name="thread", declared=1):
        self.define("Location", number, name, kind, declared, group)
        self.locations.append(Location(self, number))
        return self.locations[-1]

    def threads(self, count):
        process = self.process(0)
        return [self.location(number, process) for number in range(count)]

    def group(self, number, members, kind=otf2.GROUP_TYPE_COMM_GROUP, paradigm=otf2.PARADIGM_MPI,
              flags=otf2.GROUP_FLAG_NONE):
        return self.define("Group", number, "", kind, paradigm, flags, list(members))

    def comm(self, number, members, **group):
        return self.define("Comm", number, f"comm {number}", self.group(number, members, **group), NONE,
                           otf2.COMM_FLAG_NONE)

    def ranks(self, count):
        """MPI processes, each in `main` from time 0, with location ids against the order of ranks; comm 0 is all."""
        ranks = [self.location(1000 * (count - rank), self.process(count - rank)) for rank in range(count)]
        self.group(0, [rank.id for rank in ranks], otf2.GROUP_TYPE_COMM_LOCATIONS)
        self.comm(0, range(count))
        return [rank.play("0 +main") for rank in ranks]

    def teams(self, threads, *teams):
        self.group(0, [thread.id for thread in threads], otf2.GROUP_TYPE_COMM_LOCATIONS, otf2.PARADIGM_OPENMP)
        return [self.comm(1 + index, team, paradigm=otf2.PARADIGM_OPENMP) for index, team in enumerate(teams)]

    def _encode(self, fields):
        return [self.strings.setdefault(field, len(self.strings)) if isinstance(field, str) else field
                for field in fields]

    def _attribute_list(self, attributes):
        """A value is a text, a number, or a pair like ("Uint8", 3)."""
        kinds = {str: ("AddStringRef", otf2.TYPE_STRING), int: ("AddInt32", otf2.TYPE_INT32),
                 float: ("AddDouble", otf2.TYPE_DOUBLE)}
        result = otf2.AttributeList_New() if attributes else None
        for name, value in attributes.items():
            if isinstance(value, tuple):
                add, kind, value = f"Add{value[0]}", otf2.TYPE_NONE, value[1]
            else:
                add, kind = kinds[type(value)]
            if name not in self.attributes:
                self.attributes[name] = self.define("Attribute", len(self.attributes), name, "", kind)
            getattr(otf2, f"AttributeList_{add}")(result, self.attributes[name], *self._encode([value]))
        return result

    def _write_location(self, archive, location):
        writer = otf2.Archive_GetEvtWriter(archive, location.id)
        for record, time, fields, attributes in location.events:
            getattr(otf2, f"EvtWriter_{record}")(writer, self._attribute_list(attributes), BIG + time,
                                                 *self._encode(fields))
        otf2.Archive_CloseEvtWriter(archive, writer)
        writer = otf2.Archive_GetDefWriter(archive, location.id)
        for time, offset in location.clock_offsets:
            otf2.DefWriter_WriteClockOffset(writer, BIG + time, offset, 0.0)
        for kind, ids in location.mappings.items():
            is_sparse = isinstance(ids, dict)
            mapping = otf2.IdMap_Create(otf2.ID_MAP_SPARSE if is_sparse else otf2.ID_MAP_DENSE, len(ids))
            for pair in ids.items() if is_sparse else enumerate(ids):
                otf2.IdMap_AddIdPair(mapping, *pair)
            otf2.DefWriter_WriteMappingTable(writer, kind, mapping)
        otf2.Archive_CloseDefWriter(archive, writer)

    def _write_markers(self, archive):
        writer = otf2.Archive_GetMarkerWriter(archive)
        otf2.MarkerWriter_WriteDefMarker(writer, 0, "checker", "race", otf2.SEVERITY_HIGH)
        for time, duration, scope, scope_id, text in self.markers:
            otf2.MarkerWriter_WriteMarker(writer, BIG + time, duration, 0, scope, scope_id, text)
        otf2.Archive_CloseMarkerWriter(archive, writer)

    def _write_definitions(self, archive):
        """Strings and the clock come last: readers may not count on any order."""
        writer = otf2.Archive_GetGlobalDefWriter(archive)
        for record, fields in self.definitions:
            getattr(otf2, f"GlobalDefWriter_Write{record}")(writer, *self._encode(fields))
        for text, number in self.strings.items():
            otf2.GlobalDefWriter_WriteString(writer, number, text)
        otf2.GlobalDefWriter_WriteClockProperties(writer, self.ticks_per_second, BIG + self.start, 1, 0)

    def write(self):
        """Returns the anchor's path."""
        archive = otf2.Archive_Open(str(self.folder), "traces", otf2.FILEMODE_WRITE, CHUNK, CHUNK,
                                    otf2.SUBSTRATE_POSIX, otf2.COMPRESSION_NONE)
        otf2.Archive_SetFlushCallbacks(archive, _FLUSH, None)
        otf2.Archive_SetSerialCollectiveCallbacks(archive)
        otf2.Archive_SetCreator(archive, "fixture 1.0")
        otf2.Archive_SetDescription(archive, "a written run")
        otf2.Archive_OpenEvtFiles(archive)
        otf2.Archive_OpenDefFiles(archive)
        for location in self.locations:
            self._write_location(archive, location)
        otf2.Archive_CloseEvtFiles(archive)
        otf2.Archive_CloseDefFiles(archive)
        if self.markers:
            self._write_markers(archive)
        self._write_definitions(archive)
        otf2.Archive_Close(archive)
        return self.anchor


class Imported:
    """A run in a database, with short ways to ask about it."""

    def __init__(self, hpcview, path, *options):
        self.hpcview = hpcview
        self.database = hpcview.home / "otf2.hpcdb"
        self.stderr = hpcview.run("import", path, "-o", self.database, *options).stderr

    def rows(self, sql):
        return [tuple(row.values()) for row in self.hpcview.rows(self.database, sql)]

    def notes(self):
        return dict(self.rows("SELECT name, count FROM notes"))

    def paths(self):
        paths = {}
        for number, parent, name in self.rows("SELECT id, parent_id, name FROM contexts ORDER BY id"):
            paths[number] = "" if parent is None else f"{paths[parent]}/{name}".lstrip("/")
        return paths

    def costs(self, metric="time", location=None):
        """The exclusive values that are not zero, by call path: {"main/solve": 3}."""
        source = "profile WHERE" if location is None else f"location_profile WHERE location_id = {location} AND"
        paths = self.paths()
        costs = {}
        for context, value in self.rows(f"SELECT context_id, exclusive FROM {source} metric = '{metric}'"):
            if value:
                costs[paths[context]] = costs.get(paths[context], 0) + value
        return costs

    def slices(self):
        """(name, start, end) in seconds."""
        return self.rows("SELECT name, start_ns / 1e9, end_ns / 1e9 FROM slices ORDER BY location_id, start_ns, depth")
