"""Paths, names and a locale that must change no result."""

import subprocess

import pytest

# The last character stands for a byte that is not UTF-8.
ODD = "-a 'b' \"c\" %20 %s #é?[*]<i>&\udce9"
MARKUP_NAMES = (b"<b>a&amp %s #\xc3\xa9", b"it's \"x\" <y")
LATIN_NAMES = (b"caf\xe9", b"caf\xe8")


def comma_locale(folder):
    """The environment of a locale that writes 1.234,5."""
    (folder / "comma").write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n')
    # It complains of the other categories, which are not used.
    subprocess.run(["localedef", "-c", "-i", folder / "comma", folder / "xx_XX"], capture_output=True, check=False)
    environment = {"LOCPATH": str(folder), "LC_ALL": "", "LANG": "C.UTF-8", "LC_NUMERIC": "xx_XX"}
    if subprocess.run(["/usr/bin/printf", "%.1f", "2"], env=environment, capture_output=True, check=False).stdout != b"2,0":
        pytest.skip("localedef cannot make a locale")
    return environment
