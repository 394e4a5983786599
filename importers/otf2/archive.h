/* The files of an archive, read in a way that always ends and names the file at fault. Global definitions
 * and markers go through libotf2; so do the files of a location where decoder.h cannot read them.
 *
 * libotf2 does not notice where a file stops: past a cut it decodes whatever its buffers still hold, for
 * ever. So each file's frame is checked first, and reading is bounded by what the file can contain. */
#pragma once

#include "base/job.h"
#include "importers/otf2/chunks.h"
#include "importers/otf2/events.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OTF2_Reader, OTF2_Reader_Close)

typedef struct {
  char *anchor;
  char *stem;          /* the anchor's path without ".otf2" */
  OTF2_Reader *reader; /* for what is not a location's */
  guint64 event_chunk_size, definition_chunk_size;
  gboolean needs_library; /* for the files of all locations */
  gboolean spares_cache;  /* events leave the page cache once they are read */
  HvJob *job;
} HvOtf2Archive;

/* Whether a file that starts with these bytes is an anchor. */
gboolean hv_otf2_is_anchor (const guint8 *head, gsize size);

/* Clear it also when this fails. */
gboolean hv_otf2_archive_open (HvOtf2Archive *self, const char *anchor, HvJob *job, GError **error);
void hv_otf2_archive_clear (HvOtf2Archive *self);

/* NAME.def for "def" */
char *hv_otf2_archive_dup_path (const HvOtf2Archive *self, const char *extension);
/* NAME/7.evt for 7 and "evt" */
char *hv_otf2_archive_dup_location_path (const HvOtf2Archive *self, guint64 location, const char *extension);

/* `room` is set to the file's size before the first callback. A callback that keeps data takes its size off,
 * and interrupts when nothing is left: the library is then going round in circles. */
gboolean hv_otf2_archive_read_definitions (HvOtf2Archive *self,
                                           const OTF2_GlobalDefReaderCallbacks *callbacks, void *data,
                                           gint64 *room, GError **error);
/* The same for NAME.marker, which most archives do not have. */
gboolean hv_otf2_archive_read_markers (HvOtf2Archive *self, const OTF2_MarkerReaderCallbacks *callbacks,
                                       void *data, gint64 *room, GError **error);

/* What the frames of a location's files say. */
typedef struct {
  guint64 location;
  gboolean are_absent;
  HvOtf2Contents events;
  guint64 definitions_size; /* 0 when there are no local definitions */
} HvOtf2Files;

/* These may be called from any thread. */

gboolean hv_otf2_archive_inspect (const HvOtf2Archive *self, guint64 location, HvOtf2Files *files,
                                  GError **error);
/* Applies the location's clock offsets to `first_time`. */
gboolean hv_otf2_archive_correct_first_time (const HvOtf2Archive *self, HvOtf2Files *files, GError **error);

/* Delivers a location's events, with its id mappings and clock offsets applied. */
gboolean hv_otf2_archive_read_events (const HvOtf2Archive *self, const HvOtf2Files *files,
                                      const HvOtf2Listener *listener, GError **error);
