"""Rewrites the files of an OTF2 trace's locations as a big-endian machine has them, for the records of LAYOUTS."""

HEADER_SIZE, END_OF_FILE, TIMESTAMP, ENTER, LEAVE = 18, 2, 5, 12, 13
# The fields of each record: 1 and 8 are numbers of that size, and p is one after a byte that counts its bytes.
LAYOUTS = {".evt": {TIMESTAMP: "8", ENTER: "p", LEAVE: "p", 14: "pppp", 18: "pppp", 22: "", 23: "1pppp", 31: "p11p"},
           ".def": {6: "8p8"}}


def swap_file(path):
    """It must have one chunk, and a metric one value."""
    data = bytearray(path.read_bytes())
    data[1:HEADER_SIZE] = b"\x23" + data[2:10][::-1] + data[10:HEADER_SIZE][::-1]
    at = HEADER_SIZE
    while (record := data[at]) != END_OF_FILE:
        at += 1 if record in (TIMESTAMP, ENTER, LEAVE) else 2
        for field in LAYOUTS[path.suffix][record]:
            size = data[at] % 255 if field == "p" else int(field)
            at += field == "p"
            data[at:at + size] = data[at:at + size][::-1]
            at += size
    path.write_bytes(data)


def make_big_endian(anchor):
    for path in anchor.with_suffix("").iterdir():
        swap_file(path)
    return anchor
