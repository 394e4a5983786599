"""The ways in which a text input may be saved and still mean the same."""

import gzip

VARIANTS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: b"\xef\xbb\xbf" + text.encode(),
    "blank lines": lambda text: (text + "\n \n\n").encode(),
    "no last break": lambda text: text.rstrip("\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}
EVERYTHING = ("SELECT context_id, c.name, parameters, metric, location_id, inclusive, exclusive FROM location_profile "
              "JOIN contexts c ON c.id = context_id UNION ALL SELECT 0, name, message, 0, 0, count, 0 FROM notes")


def check_variants(hpcview, folder, name, text):
    """Every variant of the file `name` gives the same values and notes."""
    results = {}
    for variant, encode in {"plain": str.encode, **VARIANTS}.items():
        (folder / variant).mkdir()
        (folder / variant / name).write_bytes(encode(text))
        results[variant] = hpcview.rows(folder / variant / name, EVERYTHING)
    assert results["plain"] and [variant for variant in results if results[variant] != results["plain"]] == []


def flat(hpcview, path, metric):
    """{function: (inclusive, exclusive)}, for those that have either."""
    rows = hpcview.rows(path, "SELECT name, total(inclusive) AS i, total(exclusive) AS e FROM functions "
                              f"WHERE metric = '{metric}' GROUP BY name HAVING i OR e")
    return {row["name"]: (row["i"], row["e"]) for row in rows}


def outline(hpcview, path, view, metric, *options, column="inclusive"):
    """{"main > f": value} for the functions of a tree; rows of one path add up."""
    values, names = {}, []
    for row in hpcview.json("report", path, "--view", view, "--metric", metric, *options):
        names[row["depth"]:] = [row["name"] if row["kind"] in ("function", "other") else None]
        if names[-1] and row[f"{metric} ({column})"]:
            key = " > ".join(filter(None, names))
            values[key] = values.get(key, 0) + row[f"{metric} ({column})"]
    return values


def notes(hpcview, path):
    return {row["name"] for row in hpcview.rows(path, "SELECT name FROM notes")}
