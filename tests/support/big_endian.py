"""Rewrites an OTF2 anchor and the locations' files as a big-endian machine has them, for the records of LAYOUTS."""

HEADER_SIZE, BIG_ENDIAN, END_OF_FILE, TIMESTAMP, ENTER, LEAVE = 18, 0x23, 2, 5, 12, 13
# The fields of each record: 1 and 8 are numbers of that size, and p is one after a byte that counts its bytes.
LAYOUTS = {".evt": {TIMESTAMP: "8", ENTER: "p", LEAVE: "p", 14: "pppp", 18: "pppp", 22: "", 23: "1pppp", 31: "p11p"},
           ".def": {6: "8p8"}}


def swap_file(path):
    """It must have one chunk, and a metric one value."""
    data = bytearray(path.read_bytes())
    data[1:HEADER_SIZE] = bytes([BIG_ENDIAN]) + data[2:10][::-1] + data[10:HEADER_SIZE][::-1]
    at = HEADER_SIZE
    while (record := data[at]) != END_OF_FILE:
        at += 1 if record in (TIMESTAMP, ENTER, LEAVE) else 2
        for field in LAYOUTS[path.suffix][record]:
            size = data[at] % 255 if field == "p" else int(field)
            at += field == "p"
            data[at:at + size] = data[at:at + size][::-1]
            at += size
    path.write_bytes(data)


def swap_anchor(path):
    """It must have no properties, snapshots or thumbnails, whose counts are then the same in either order."""
    data = bytearray(path.read_bytes())
    data[1] = BIG_ENDIAN
    for at in (12, 20, 30, 38):
        data[at:at + 8] = data[at:at + 8][::-1]
    path.write_bytes(data)


def make_big_endian(anchor):
    swap_anchor(anchor)
    for path in anchor.with_suffix("").iterdir():
        swap_file(path)
    return anchor
