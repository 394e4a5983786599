"""The list of keys, and About."""

from gi.repository import GLib

from support.desktop import call, eventually


def test_the_keys(open_window):
    window = open_window(page=None)
    window.key("ctrl+question")
    eventually(lambda: {"Open a folder", "Next page"} <= set(window.application.children[1].labels()))


def test_about(hpcview, open_window):
    version = hpcview.run("--version").stdout.split()[1]
    window = open_window(page=None)
    call(window.desktop.session, window.bus_name, "/org/hpcview/Hpcview", "org.gtk.Actions", "Activate",
         GLib.Variant("(sava{sv})", ("about", [], {})))
    eventually(lambda: {version, "The hpcview developers"} <= set(window.application.children[1].labels()))
