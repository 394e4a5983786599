"""Record, from the dialog to the open run."""

from support.desktop import eventually
from support.recording import build, need_perf


def test_a_failure_is_shown_and_a_recording_opens(open_window, desktop, monkeypatch, tmp_path):
    need_perf()
    build(tmp_path, "hotspot")
    (tmp_path / "hotspot").rename(tmp_path / "program")
    (tmp_path / "hotspot").write_text("#!/bin/sh\nenv > environment\nexec ./program\n")
    (tmp_path / "hotspot").chmod(0o755)
    monkeypatch.delitem(desktop.environment, "GSK_RENDERER")
    window = open_window()
    window.click(window.find("button", "Record a Program…"))
    window.focus_dialog("Record a Program")
    window.type("./missing")
    window.key("alt+f", "ctrl+a")
    window.type(str(tmp_path))
    window.key("Return")
    window.application.find("label", "Nothing was recorded")

    window.key("alt+c", "ctrl+a")
    window.type("NAME='a value' ./hotspot")
    window.key("Return")
    eventually(lambda: window.title().endswith("hotspot-1.hpcdb – hpcview"))
    assert (tmp_path / "hotspot-1.hpcdb").is_file()
    environment = (tmp_path / "environment").read_text().splitlines()
    assert "NAME=a value" in environment and "GSK_RENDERER=cairo" not in environment
    eventually(lambda: not window.desktop.find_window("^Record a Program$"))
