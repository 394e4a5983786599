"""A display and an accessibility bus of the tests' own, and the widgets as a screen reader finds them there."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress

from gi.repository import Gio, GLib

TIMEOUT = float(os.environ.get("HPCVIEW_WINDOW_TIMEOUT", "60"))
ACCESSIBLE = "org.a11y.atspi.Accessible"
BUS_DAEMON = ("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus")
ROOT_PATH = "/org/a11y/atspi/accessible/root"
WINDOW_COORDINATES = 1  # GTK warns when it is asked for the screen's
STATES = {"checked": 4, "focused": 12, "pressed": 20, "selected": 23, "sensitive": 24}
UNSEARCHED = ("tree grid", "scroll bar", "label", "image", "separator")  # roles whose children walk() leaves out
ROLES = {}  # by a widget's owner and path, which is never used again


def eventually(read, expected=None):
    """Polls until `read()` equals `expected` or, with none given, is true. Returns what it read last."""
    deadline = time.monotonic() + TIMEOUT
    pause = 0.01
    while True:
        try:
            value = read()
            if value if expected is None else value == expected:
                return value
        except (GLib.Error, LookupError, StopIteration) as error:  # a widget has gone, or is not there yet
            assert "ServiceUnknown" not in str(error), "the program ended"
            value = error
        if time.monotonic() > deadline:
            assert value == expected if expected is not None else False, f"still {value!r}"
        time.sleep(pause)
        pause = min(2 * pause, 0.2)  # on a slow machine, asking takes time from the program


def connect(address):
    flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
    return Gio.DBusConnection.new_for_address_sync(address, flags)


def call(bus, name, path, interface, method, arguments=None):
    return bus.call_sync(name, path, interface, method, arguments, None, Gio.DBusCallFlags.NONE, int(TIMEOUT * 1000)).unpack()


def find_process(bus, name):
    """None when it has left the bus."""
    with suppress(GLib.Error):
        return call(bus, *BUS_DAEMON, "GetConnectionUnixProcessID", GLib.Variant("(s)", (name,)))[0]
    return None


def call_all(widgets, interface, method, arguments=None):
    """The result of each, as a GLib.Variant, or None for one that has gone. Waiting for an answer costs far more than
    the call, so all are sent at once."""
    results = {}

    def receive(bus, result, index):
        results[index] = None
        with suppress(GLib.Error):
            results[index] = bus.call_finish(result).get_child_value(0)

    for index, widget in enumerate(widgets):
        widget.bus.call(widget.owner, widget.path, interface, method, arguments, None, Gio.DBusCallFlags.NONE,
                        int(TIMEOUT * 1000), None, receive, index)
    context = GLib.MainContext.default()
    while len(results) < len(widgets):
        context.iteration(True)
    return [results[index] for index in range(len(widgets))]


def read_texts(widgets, name="Name"):
    """The "Name" or "Description" of each; "" for one that has gone."""
    results = call_all(widgets, "org.freedesktop.DBus.Properties", "Get", GLib.Variant("(ss)", (ACCESSIBLE, name)))
    return ["" if result is None else result.get_variant().get_string() for result in results]


def read_children(widgets):
    """Those of all, in one list."""
    return [Widget(widget.bus, widget.owner, result.get_child_value(i).get_child_value(1).get_string())
            for widget, result in zip(widgets, call_all(widgets, ACCESSIBLE, "GetChildren")) if result is not None
            for i in range(result.n_children())]


def read_parent_paths(widgets):
    results = call_all(widgets, "org.freedesktop.DBus.Properties", "Get", GLib.Variant("(ss)", (ACCESSIBLE, "Parent")))
    return [result and result.get_variant().unpack()[1] for result in results]


def read_roles(widgets):
    """Pairs of a widget and its role, without those that have gone."""
    unknown = [widget for widget in widgets if (widget.owner, widget.path) not in ROLES]
    for widget, result in zip(unknown, call_all(unknown, ACCESSIBLE, "GetRoleName")):
        if result is not None:
            ROLES[widget.owner, widget.path] = result.get_string()
    return [(widget, role) for widget in widgets if (role := ROLES.get((widget.owner, widget.path)))]


class Widget:
    """Every attribute asks the program anew. Roles have GTK's names: "button", "label", "search box"."""

    def __init__(self, bus, owner, path):
        self.bus, self.owner, self.path = bus, owner, path

    def call(self, interface, method, arguments=None):
        return call(self.bus, self.owner, self.path, interface, method, arguments)[0]

    def get(self, name):
        return self.call("org.freedesktop.DBus.Properties", "Get", GLib.Variant("(ss)", (ACCESSIBLE, name)))

    name = property(lambda self: self.get("Name"))
    description = property(lambda self: self.get("Description"))
    role = property(lambda self: self.call(ACCESSIBLE, "GetRoleName"))
    text = property(lambda self: self.call("org.a11y.atspi.Text", "GetText", GLib.Variant("(ii)", (0, -1))))

    @property
    def children(self):
        return [Widget(self.bus, *child) for child in self.call(ACCESSIBLE, "GetChildren")]

    @property
    def extents(self):
        """x, y, width and height in its window; not to be trusted inside a popover."""
        return self.call("org.a11y.atspi.Component", "GetExtents", GLib.Variant("(u)", (WINDOW_COORDINATES,)))

    def has_state(self, state):
        return bool(self.call(ACCESSIBLE, "GetState")[0] >> STATES[state] & 1)

    def press(self):
        """Its first action, which for a button is a click, a little later. Window.press() waits for that."""
        assert self.call("org.a11y.atspi.Action", "DoAction", GLib.Variant("(i)", (0,)))

    def levels(self):
        """All below it with their roles, a list for each depth. The rows of trees are left to Tree.rows()."""
        parents = [self]
        while level := read_roles(read_children(parents)):
            yield level
            parents = [widget for widget, role in level if role not in UNSEARCHED]

    def walk(self):
        return (pair for level in self.levels() for pair in level)

    def find_all(self, role):
        return [widget for widget, its_role in self.walk() if its_role == role]

    def search(self, role, accepts):
        """The outermost widget whose name is accepted, and that name; or None."""
        for level in self.levels():
            widgets = [widget for widget, its_role in level if role in (None, its_role)]
            for widget, name in zip(widgets, read_texts(widgets)):
                if accepts(name):
                    return widget, name
        return None

    def find_now(self, role=None, name=None):
        """None when there is none."""
        found = self.search(role, lambda its_name: name in (None, its_name))
        return found and found[0]

    def find(self, role=None, name=None):
        """Waits for it."""
        return eventually(lambda: self.find_now(role, name))

    def labels(self):
        return read_texts(self.find_all("label"))


class Desktop:
    def __init__(self, size="1366x768"):
        self.folder = tempfile.mkdtemp(prefix="hv")  # short, since it holds sockets
        self.servers = []
        self.environment = {"XDG_RUNTIME_DIR": self.folder, "GSETTINGS_BACKEND": "memory", "GIO_USE_VFS": "local",
                            "GDK_BACKEND": "x11", "GDK_SCALE": "1", "LC_ALL": "C.UTF-8", "GTK_A11Y": "atspi",
                            "GSK_RENDERER": "cairo", "GDK_DEBUG": "gl-disable", "ADW_DISABLE_PORTAL": "1",
                            "HPCVIEW_KEEP_MESSAGES": "1"}
        # A key would repeat if xdotool had to wait for the processor between pressing and releasing it.
        display = self.serve("Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset",
                             "-ardelay", "60000")
        self.environment["DISPLAY"] = f":{display}"
        address = self.serve("dbus-daemon", "--session", "--nofork", "--print-address", f"--address=unix:dir={self.folder}")
        self.environment["DBUS_SESSION_BUS_ADDRESS"] = address
        self.session = connect(address)
        (address,) = call(self.session, "org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus", "GetAddress")
        self.environment["AT_SPI_BUS_ADDRESS"] = address
        self.bus = connect(address)

    def serve(self, *command):
        """Starts a server and returns the line that it prints when it is ready."""
        server = subprocess.Popen(command, env={**os.environ, **self.environment}, stdout=subprocess.PIPE,
                                  stderr=subprocess.DEVNULL, text=True, start_new_session=True)
        self.servers.append(server)
        line = server.stdout.readline().strip()
        assert line, f"{command[0]} did not start"
        return line

    def close(self):
        for server in reversed(self.servers):
            os.killpg(server.pid, signal.SIGTERM)
            server.wait()
            server.stdout.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def xdotool(self, *arguments, check=True):
        return subprocess.run(["xdotool", *map(str, arguments)], env={**os.environ, **self.environment}, check=check,
                              capture_output=True, text=True, timeout=TIMEOUT).stdout.strip()

    def find_window(self, title):
        """The id of the visible window whose title matches a regular expression, or ""."""
        return self.xdotool("search", "--onlyvisible", "--name", title, check=False).partition("\n")[0]

    def find_application(self, pid):
        for application in Widget(self.bus, "org.a11y.atspi.Registry", ROOT_PATH).children:
            if find_process(self.bus, application.owner) == pid:
                return application
        return None

    @contextmanager
    def watch_focus(self, frame):
        """Gives a function that lists the widgets of that frame's program which have taken the focus, in order."""
        stops = []

        def receive(_bus, owner, path, _interface, _signal, arguments):
            if arguments[1]:
                stops.append(Widget(self.bus, owner, path))

        def read():
            call_all([frame], ACCESSIBLE, "GetRoleName")  # its answer comes after all signals so far
            return stops

        subscription = self.bus.signal_subscribe(frame.owner, "org.a11y.atspi.Event.Object", "StateChanged", None, "focused",
                                                 Gio.DBusSignalFlags.NONE, receive)
        read()
        yield read
        self.bus.signal_unsubscribe(subscription)

    def find_on_session_bus(self, pid):
        (names,) = call(self.session, *BUS_DAEMON, "ListNames")
        return next((name for name in names if find_process(self.session, name) == pid), None)
