/* The loops of one function's machine code, each placed at a source line and among the inlined calls. */
#pragma once

#include "importers/binary/noreturn.h"

typedef struct _HvSourceLoop HvSourceLoop;
struct _HvSourceLoop {
  const HvSourceLoop *parent; /* whose `scope` is this one's, or lies around it */
  HvDebugScope *scope;        /* the inlined call that the loop is written in; NULL for the function itself */
  const char *file;
  guint32 line; /* 0 if it is not to be shown: it has none, or is part of its parent */
};

/* What is needed of a binary to find its loops. */
typedef struct {
  HvElfFile *file;
  HvDebugInfo *info;
  HvDisassembler *disassembler;
  HvNoreturn *noreturn;
} HvLoopContext;

typedef struct _HvSourceLoops HvSourceLoops;

/* `ranges` are the function's HvAddressRange, the entry's first. NULL if it has no loops. */
HvSourceLoops *hv_source_loops_new (const HvLoopContext *context, const HvSite *function, GArray *ranges);
void hv_source_loops_free (HvSourceLoops *self);

/* The innermost loop around an address, or NULL. */
const HvSourceLoop *hv_source_loops_find (HvSourceLoops *self, guint64 address);
