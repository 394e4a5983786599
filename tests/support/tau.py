"""Writes TAU's profiles from stacks, measuring them as TAU does."""

import struct
from xml.sax.saxutils import escape


def measure(stacks, depth):
    """{row's name: [calls, exclusive, inclusive]} for {(outermost, ..., timer): own cost}. Each stack is one call."""
    rows = {}
    for stack, cost in stacks.items():
        steps = [{stack[end - 1], " => ".join(stack[max(0, end - depth):end])} for end in range(1, len(stack) + 1)]
        for name in sorted(set().union(*steps)):
            rows.setdefault(name, [0, 0, 0])[2] += cost
        for name in steps[-1]:
            rows[name][0] += 1
            rows[name][1] += cost
    return rows


def attributes(metadata):
    pairs = "".join(f"<attribute><name>{key}</name><value>{escape(str(value))}</value></attribute>"
                    for key, value in metadata.items())
    return f"<metadata>{pairs}</metadata>"


def profile_text(rows, metric="TIME", events=(), groups=None, **metadata):
    """`events` are (name, values)."""
    lines = [f"{len(rows)} templated_functions_MULTI_{metric}",
             "# Name Calls Subrs Excl Incl ProfileCalls # " + attributes(metadata)]
    lines += [f'"{name}  " {calls} 0 {own:.16G} {whole:.16G} 0 GROUP="{(groups or {}).get(name, "TAU_USER")}" '
              for name, (calls, own, whole) in rows.items()]
    lines.append("0 aggregates")
    if events:
        lines += [f"{len(events)} userevents", "# eventname numevents max min mean sumsqr"]
        lines += [f'"{name}" {len(v)} {max(v)} {min(v)} {sum(v) / len(v)} {sum(x * x for x in v)}' for name, v in events]
    return "\n".join(lines) + "\n"


def write_run(folder, threads, depth, metric="TIME", **options):
    """`threads` maps "NODE.CONTEXT.THREAD" to its stacks."""
    folder.mkdir(parents=True, exist_ok=True)
    for thread, stacks in threads.items():
        (folder / f"profile.{thread}").write_text(
            profile_text(measure(stacks, depth), metric, TAU_CALLPATH_DEPTH=depth, **options))
    return folder


def merged_text(threads, depth):
    """The same as one tauprofile.xml, with TIME and twice that as CYCLES."""
    measured = {thread: measure(stacks, depth) for thread, stacks in threads.items()}
    names = sorted({name for rows in measured.values() for name in rows})
    text = ('<profile_xml>\n<definitions thread="*">\n<metric id="0"><name>TIME</name></metric>\n'
            '<metric id="1"><name>CYCLES</name></metric>\n')
    for i, name in enumerate(names):
        text += f'<event id="{i}"><name>{f"<![CDATA[{name}]]>" if i % 2 else escape(name)}</name><group>A</group></event>\n'
    text += "</definitions>\n</profile_xml>\n"
    for thread, rows in measured.items():
        node, context, number = thread.split(".")
        data = "".join(f"{names.index(name)} {calls} 0 {own} {whole} {2 * own} {2 * whole} \n"
                       for name, (calls, own, whole) in rows.items())
        text += (f'<profile_xml>\n<thread id="{thread}.7" node="{node}" context="{context}" thread="{number}">\n'
                 f'{attributes({"TAU_CALLPATH_DEPTH": depth})}</thread>\n<profile thread="{thread}.7">\n'
                 f'<interval_data metrics="0 1 ">\n{data}</interval_data>\n</profile>\n</profile_xml>\n\0')
    return text + ('<profile_xml>\n<derivedprofile derivedentity="total">\n<derivedinterval_data metrics="0 ">\n'
                   "0 9 9 9 9\n</derivedinterval_data>\n</derivedprofile>\n</profile_xml>\n")


def packed_bytes(threads, metrics=("TIME",), events=(), groups=None, version=2, oldest=1, **metadata):
    """A .ppk file before gzip. `threads` maps "NODE.CONTEXT.THREAD" to its rows, and the n-th metric has n times their
    costs. Each thread has all `events`. Those of node 0 name their host."""
    def ints(*numbers):
        return struct.pack(f">{len(numbers)}i", *numbers)

    def string(text):
        return struct.pack(">H", len(text.encode())) + text.encode()

    def listed(items):
        items = list(items)
        return ints(len(items)) + b"".join(items)

    def pairs(values):
        return listed(string(key) + string(str(value)) for key, value in values.items())

    def row(name, calls, own, whole):
        return ints(names.index(name)) + struct.pack(">2d", calls, 0) + b"".join(
            struct.pack(">2d", own * n, whole * n) for n in range(1, len(metrics) + 1))

    ids = {thread: ints(*map(int, thread.split("."))) for thread in threads}
    names = sorted({name for rows in threads.values() for name in rows})
    own_groups = [(groups or {}).get(name, "TAU_USER").split(" | ") for name in names]
    all_groups = sorted(set().union(*own_groups))
    header = b"" if version < 2 else ints(3) + b"new" + pairs(metadata) + listed(
        ids[thread] + pairs({"Hostname": "first"} if thread.startswith("0.") else {}) for thread in threads)
    event_rows = listed(ints(i, len(v)) + struct.pack(">4d", min(v), max(v), sum(v) / len(v), sum(x * x for x in v))
                        for i, (_, v) in enumerate(events))
    return b"".join([
        "PPK".encode("utf-16-be"), ints(version, oldest, len(header)), header,
        listed(map(string, metrics)), listed(map(string, all_groups)),
        listed(string(name) + listed(ints(all_groups.index(g)) for g in own) for name, own in zip(names, own_groups)),
        listed(string(name) for name, _ in events),
        listed(ids[thread] + listed(row(name, *figures) for name, figures in rows.items()) + event_rows
               for thread, rows in threads.items())])
