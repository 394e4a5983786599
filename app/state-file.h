/* Keeps states in files under $XDG_STATE_HOME/hpcview. Whatever goes wrong there only loses a convenience, so
 * nothing is reported. */
#pragma once

#include "views/common/state.h"

/* The file's name for the run whose main file is `input`. */
char *hv_state_file_name_for_run (const char *input);

/* These two block, and any thread may call them. */
HvState *hv_state_file_read (const char *name);
void hv_state_file_write (const char *name, HvState *state);

/* Writes a state in the background a moment after each change, and what is left when it is freed. */
typedef struct _HvAutosave HvAutosave;

HvAutosave *hv_autosave_new (const char *name, HvState *state);
void hv_autosave_free (HvAutosave *self);
