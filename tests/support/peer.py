"""A second program on the tests' display: `peer.py paste` prints the clipboard, and `peer.py drag PATH...` shows
a window from which those files can be dragged, and says how far the drag has got."""

import sys
from pathlib import Path

import gi

gi.require_version("Gdk", "4.0")
gi.require_version("Gtk", "4.0")
from gi.repository import Gdk, GLib, Gtk

LIFETIME_SECONDS = 300


def say(word):
    print(word, flush=True)


def paste(loop):
    def show(clipboard, result):
        loop.quit()
        sys.stdout.write(clipboard.read_text_finish(result))

    Gdk.Display.get_default().get_clipboard().read_text_async(None, show)


def drag(loop, *paths):
    def begin(_source, operation):
        say("dragging")
        operation.connect("notify::selected-action", lambda *_: operation.get_selected_action() and say("accepted"))

    uris = "".join(f"{Path(path).as_uri()}\r\n" for path in paths)
    content = Gdk.ContentProvider.new_for_bytes("text/uri-list", GLib.Bytes(uris.encode()))
    source = Gtk.DragSource(content=content, actions=Gdk.DragAction.COPY)
    source.connect("drag-begin", begin)
    source.connect("drag-end", lambda *_: loop.quit())
    label = Gtk.Label(label="files")
    label.add_controller(source)
    label.add_tick_callback(lambda *_: label.get_width() == 0 or bool(say("ready")))
    Gtk.Window(title="drag source", default_width=200, default_height=200, decorated=False, child=label).present()


if __name__ == "__main__":
    Gtk.init()
    main_loop = GLib.MainLoop()
    GLib.timeout_add_seconds(LIFETIME_SECONDS, main_loop.quit)
    {"paste": paste, "drag": drag}[sys.argv[1]](main_loop, *sys.argv[2:])
    main_loop.run()
