"""On every page and in every dialog and menu, each control has a name for screen readers, and the keyboard reaches it."""

import re

from support.desktop import eventually, read_parent_paths, read_texts
from support.program import CHECKOUT
from support.ring_trace import write_ring

CONTROLS = {"button", "checkbox", "combo box", "image", "list", "list item", "menu item", "check menu item",
            "radio menu item", "radio", "search box", "slider", "spin button", "switch", "tab", "text box", "tree grid"}
# GTK calls a widget that has no name by its type.
NAMELESS = re.compile(r"((Gtk|Adw|Hv)[A-Z]\w+)?")
# Icons and swatches; the window manager's buttons; the two strips that the master timeline's keys stand for; and the
# radio buttons that are not chosen, which the arrow keys reach.
NO_TAB_STOP = re.compile(r"GtkImage|GtkBuiltinIcon|Red \d+%.*|Minimize|Maximize|Close|Overview of the run|Time ruler"
                         r"|MPI calls and messages|Fold children: .*|Drop: .*|exclusive costs")
MAX_STOPS = 200


def go_round(window, key):
    """The paths of the widgets that have the focus until it is back at the first."""
    with window.desktop.watch_focus(window.frame) as read_stops:
        for _ in range(0, MAX_STOPS, 25):
            window.key_ahead(*[key] * 25)
            stops = [widget.path for widget in read_stops()]
            if stops and stops[0] in stops[1:]:
                return set(stops)
        raise AssertionError(f"{key} is trapped after {read_texts(read_stops()[-3:])}")


def move_to(window, name):
    """Presses Tab until the widget of that name has the focus."""
    with window.desktop.watch_focus(window.frame) as read_stops:
        eventually(lambda: window.key("Tab") or read_texts(read_stops()[-1:]), [name])


def check(window, top, keys=("Tab",)):
    """`top` holds all that Tab is to reach. A list is one stop, since the arrow keys move in it."""
    window.settle()
    found = [(widget, role) for widget, role in top.walk() if role != "label"]
    widgets = {widget.path: widget for widget, _ in found}
    parents = dict(zip(widgets, read_parent_paths(widgets.values())))
    names = dict(zip(widgets, read_texts(widgets.values())))
    roles = {widget.path: role for widget, role in found}
    controls = [path for path in widgets if roles[path] in CONTROLS and not NO_TAB_STOP.fullmatch(names[path])]

    def upwards(path):
        while path in parents:
            yield path
            path = parents[path]

    def describe(paths):
        return [" in ".join(f"{roles[above]} {names[above]!r}" for above in upwards(path) if above == path or names[above])
                for path in paths if widgets[path].has_state("sensitive")]

    assert controls
    for key in keys:
        stops = go_round(window, key) & set(names)
        reached = {above for stop in stops for above in upwards(stop)}
        assert not describe(path for path in {*controls, *stops} if NAMELESS.fullmatch(names[path])), "have no name"
        assert not describe(path for path in controls if path not in reached and not any(
            above in reached and roles[above] == "list" for above in upwards(path))), f"are not reached by {key}"


def test_pages_tabs_and_panels(open_window, tmp_path):
    window = open_window(write_ring(tmp_path / "ring"), page="timeline")
    window.click(window.find("button", "Show"))
    window.press(None, "Counter timeline")
    window.key("Escape")
    check(window, window.frame)
    window.pick("Panel", 2)  # all panels but the legend are one kind of widget
    for page in ("Timeline", "Messages", "SQL", "Summary", "Profile"):
        eventually(lambda: window.find("tab", page).has_state("selected"))
        check(window, window.frame, ("Tab", "shift+Tab"))
        window.key("alt+Page_Down" if page != "Profile" else "ctrl+2")
    for tab in range(3, 8):
        window.key(f"ctrl+{tab}")
        check(window, window.frame)


def test_source_popovers_dialogs_and_the_welcome_page(open_window):
    window = open_window(CHECKOUT / "data/example")
    window.find(name="Source text")
    check(window, window.frame)
    for name in ("Filter", "Open"):
        button = window.find("button", name)
        window.click(button)
        check(window, button.children[-1])
        window.key("Escape")

    window.key("F9")  # Ctrl+D does not need the metric pane
    for key, title in (("ctrl+d", "Derived Metric"), ("ctrl+k", "Compare Runs"), ("ctrl+shift+r", "Open Remote"),
                       ("ctrl+r", "Record a Program")):
        window.key(key)
        window.focus_dialog(title)
        check(window, window.application.find(name=title))
        window.key("Escape")
        eventually(lambda: not window.desktop.find_window(f"^{title}$"))
        window.focus()

    window.key("ctrl+w")
    window.find("button", "Try the Example")
    check(window, window.frame)


def check_menu(window, *keys):
    """Opens a menu with these keys, and closes it."""
    window.key(*keys)
    menu = window.find("menu")
    assert not NAMELESS.fullmatch(menu.name)
    check(window, menu, ("Down",))
    window.key("Escape")
    eventually(lambda: not window.frame.find_now("menu"))


def test_menus(open_window, tmp_path):
    window = open_window(write_ring(tmp_path / "ring"))
    window.tree()
    check_menu(window, "shift+F10")
    window.key("c")
    check(window, window.find("button", "Choose Columns").children[-1])
    window.key("Escape")
    check_menu(window, "F10")
    check_menu(window, "ctrl+e")
    for page, names in (("Timeline", ("Rows", "Colours", "Show", "Waits")), ("SQL", ("Examples",))):
        window.click(window.find("tab", page))
        for name in names:
            window.click(window.find("button", name))
            check_menu(window)


def test_about_and_the_list_of_shortcuts(open_window):
    window = open_window(page=None)
    window.key("F10", "Up", "Up", "Return")
    window.focus_dialog("About")
    about = window.application.find(name="About")
    check(window, about)
    move_to(window, "Legal")
    window.key("Return")
    about.find("button", "Back")
    check(window, about)
    window.key("Escape", "Escape")  # the first goes back
    eventually(lambda: not window.desktop.find_window("^About$"))
    window.focus()

    window.key("ctrl+question")
    window.focus_dialog("Keyboard Shortcuts")
    shortcuts = window.application.find(name="Keyboard Shortcuts")
    check(window, shortcuts)
    move_to(window, "General")
    window.key("space")
    check(window, shortcuts.find("button", "Sections").children[-1])
    move_to(window, "Profile")
    window.key("Return")
    shortcuts.find("label", "Hot path")
    check(window, shortcuts)
    window.key("ctrl+f")
    window.type("query")
    shortcuts.find("label", "Run the query")
    check(window, shortcuts)


def test_a_comparison_and_its_table_of_scaling(open_window, tmp_path):
    window = open_window(f"{write_ring(tmp_path / 'a')} ⇄ {write_ring(tmp_path / 'b')}")
    window.tree()
    window.key("ctrl+6")
    window.find("image", "Scaling")
    check(window, window.frame, ("Tab", "shift+Tab"))
