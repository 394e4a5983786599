/* One `hpcview record`, run in the background. */
#pragma once

#include <gio/gio.h>

typedef struct {
  void (*printed) (gpointer data, const char *text); /* valid UTF-8 */
  void (*ended) (gpointer data, int status);
} HvRecordListener;

typedef struct _HvRecordTask HvRecordTask;

/* `command` may begin with words like "NAME=VALUE", as in a shell. It runs in `folder`, with nothing for
 * input. */
HvRecordTask *hv_record_task_new (const char *const *options, const char *const *command, const char *folder,
                                  const HvRecordListener *listener, gpointer data, GError **error);
/* Stops it if it still runs. The listener hears no more. */
void hv_record_task_free (HvRecordTask *self);

/* Asks the program to end, and keeps what was measured. A second call kills it. */
void hv_record_task_stop (HvRecordTask *self);
