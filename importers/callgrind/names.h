/* The names of one file: "(7) name" defines a number, "(7)" uses it, and any other text is a name itself. */
#pragma once

#include "importers/callgrind/profile.h"

typedef struct _HvCallgrindNames HvCallgrindNames;

typedef enum {
  HV_CALLGRIND_OBJECT,
  HV_CALLGRIND_FILE,
} HvCallgrindPath;

HvCallgrindNames *hv_callgrind_names_new (HvCallgrindProfile *profile);
void hv_callgrind_names_free (HvCallgrindNames *self);
/* Valgrind's names go on with recursion levels and callers, as in "f'2'main". */
void hv_callgrind_names_expect_suffixes (HvCallgrindNames *self);

HvStringId hv_callgrind_names_read_path (HvCallgrindNames *self, HvCallgrindPath kind, const char *text);
/* An index of the profile's `names`. A number stands for a function together with its object and file. */
guint32 hv_callgrind_names_read_function (HvCallgrindNames *self, const char *text, HvStringId object,
                                          HvStringId file);
