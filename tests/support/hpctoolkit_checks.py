"""Plain views of an imported run, for the tests of both HPCToolkit generations."""

import random


def table(hpcview, path, sql):
    return [tuple(row.values()) for row in hpcview.rows(path, sql)]


def outline(hpcview, path, metric):
    """The top-down tree with the dearest sibling first, a line for each context: what, where, inclusive/exclusive."""
    rows = hpcview.rows(path, f"""SELECT c.*, coalesce(inclusive, 0) AS i, coalesce(exclusive, 0) AS e FROM contexts c
        LEFT JOIN profile ON context_id = id AND metric = '{metric}' ORDER BY i DESC, line, name""")

    def lines(parent):
        for row in rows:
            if row["parent_id"] == parent:
                what = f"{row['file']}:{row['line']}" if row["kind"] in ("loop", "line") else row["name"]
                yield f"{'  ' * (row['depth'] - 1)}{row['kind']} {what} {row['i']:g}/{row['e']:g}"
                yield from lines(row["id"])

    return "\n".join(lines(0))


def thread_totals(hpcview, path, metric):
    return table(hpcview, path, f"""SELECT rank, thread, inclusive FROM location_profile JOIN locations ON id = location_id
        WHERE context_id = 0 AND metric = '{metric}' ORDER BY id""")


def totals(hpcview, path):
    return dict(table(hpcview, path, "SELECT metric, inclusive FROM profile WHERE context_id = 0"))


def samples(hpcview, path):
    return table(hpcview, path, """SELECT location_id, time_ns, name FROM samples LEFT JOIN contexts ON id = context_id
        ORDER BY location_id, time_ns""")


def notes(hpcview, path):
    return dict(table(hpcview, path, "SELECT name, count FROM notes"))


def assert_refused(hpcview, path, culprit, cause):
    message = hpcview.refusal(path)
    assert f"{culprit}: " in message and cause in message.split(f"{culprit}: ", 1)[1], message


def assert_survives_damage(hpcview, folder, file, rounds=12):
    """Cuts are refused, and changed bytes end in a database or in a message."""
    whole = file.read_bytes()
    chance = random.Random(file.name)
    for _ in range(rounds):
        changed = bytearray(whole)
        for _ in range(3):
            changed[chance.randrange(len(whole))] = chance.choice([0, 1, 0x7F, 0xFF, chance.randrange(256)])
        file.write_bytes(changed)
        done = hpcview.run("import", folder, "-o", folder.parent / "damaged.hpcdb", status=None)
        assert done.returncode == 0 or (done.returncode == 1 and str(folder) in done.stderr)
    for size in (0, 10, len(whole) // 2 | 1, len(whole) - 3):
        file.write_bytes(whole[:size])
        assert_refused(hpcview, folder, file, "truncated")


def assert_same_for_any_threads(hpcview, folder):
    answers = []
    for jobs in (1, 5):
        database = folder.parent / f"{jobs}.hpcdb"
        hpcview.run("import", folder, "-o", database, "-j", jobs)
        answers.append([table(hpcview, database, f"SELECT * FROM {name}")
                        for name in ("contexts", "locations", "profile", "location_profile", "samples")])
    assert all(answers[0]) and answers[0] == answers[1]
