"""Makes libotf2 and libdw misbehave as a damaged file might, and finds the processes that import for a window."""

import os
from contextlib import suppress
from pathlib import Path

from support.binaries import tool

SOURCE = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int recurse (volatile char *above) { volatile char here[256] = {*above}; return recurse (here) + here[1]; }

int OTF2_Reader_ReadGlobalDefinitions (void)
{
  const char *way = getenv ("UNRULY");

  if (!strcmp (way, "crash")) return *(volatile int *) 8;
  if (!strcmp (way, "abort")) abort ();
  if (!strcmp (way, "recurse")) return recurse ("");
  if (!strcmp (way, "killed")) raise (SIGKILL);
  for (int i = 0; i < 100 && !strcmp (way, "grow"); i++) memset (malloc (1 << 20), 1, 1 << 20);
  for (;;);
}

void *dwarf_begin_elf (void *elf, int command, void *group)
{
  truncate (getenv ("UNRULY"), 0);
  return ((void *(*) (void *, int, void *)) dlsym (RTLD_NEXT, "dwarf_begin_elf")) (elf, command, group);
}
"""


def build_unruly(folder):
    """The library for LD_PRELOAD. UNRULY names the way in which libotf2 fails, or the binary to cut under libdw."""
    tool("gcc", "-w", "-shared", "-fPIC", "-xc", "-", "-o", folder / "unruly.so", "-ldl", input=SOURCE)
    return str(folder / "unruly.so")


def list_open_files(hpcview):
    """Of all processes that have the cache of this `hpcview`, whether their parents live or not."""
    mark = os.fsencode(f"XDG_CACHE_HOME={hpcview.cache.parent}\0")
    paths = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            for link in list((process / "fd").iterdir()) if mark in (process / "environ").read_bytes() else ():
                with suppress(OSError):
                    paths.append(link.readlink())
    return paths
