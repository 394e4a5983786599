"""A run behind a real sshd."""

import re

from support.desktop import eventually, read_texts
from support.program import PROGRAM
from support.remote import reach
from support.ring_trace import write_ring
from support.window import Tree

TABS = "page tab"


def read_screen(window):
    """What all labels, charts and trees say, or None while a chart or a tree is still empty."""
    widgets = list(window.frame.walk())
    labels = read_texts([widget for widget, role in widgets if role == "label"])
    images = [widget for widget, role in widgets if role == "image"]
    charts = {name: text for name, text in zip(read_texts(images), read_texts(images, "Description")) if text}
    trees = [[(row.name, row.cells) for row in Tree(widget).rows()] for widget, role in widgets if role == "tree grid"]
    return sorted(label for label in labels if "ring" not in label and not re.search(r"rows? in", label)), charts, trees
