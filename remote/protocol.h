/* What passes between a window and `hpcview serve --stdio`. The server prints one line of greeting. After
 * that both speak D-Bus, peer to peer and without its authentication, which ssh has done. */
#pragma once

#include "remote/procedure.h"

/* The line is this, and then the version. */
#define HV_GREETING "hpcview-serve "
/* Both sides must have the same. The number goes up when a procedure changes between releases. */
#define HV_REMOTE_VERSION HV_VERSION " (protocol 3)"

#define HV_ENGINE_PATH "/org/hpcview/Engine"
#define HV_ENGINE_INTERFACE "org.hpcview.Engine"

/* The client numbers its calls. Questions and answers are the messages of remote/wire.h. */
#define HV_ENGINE_XML                                                                                        \
  "<node><interface name='" HV_ENGINE_INTERFACE "'>"                                                         \
  "<method name='Ask'><arg name='call' type='u'/><arg name='procedure' type='s'/>"                           \
  "<arg name='question' type='ay'/><arg name='answer' type='ay' direction='out'/></method>"                  \
  "<method name='Cancel'><arg name='call' type='u'/></method>"                                               \
  "<signal name='Progress'><arg name='call' type='u'/><arg name='phase' type='s'/>"                          \
  "<arg name='fraction' type='d'/></signal>"                                                                 \
  "<signal name='Output'><arg name='call' type='u'/><arg name='part' type='ay'/></signal>"                   \
  "</interface></node>"

static inline GVariant *
hv_variant_new_bytes (GBytes *bytes)
{
  return g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, bytes, TRUE);
}

static inline GBytes *
hv_variant_dup_child_bytes (GVariant *tuple, gsize index)
{
  g_autoptr (GVariant) child = g_variant_get_child_value (tuple, index);

  return g_variant_get_data_as_bytes (child);
}

/* An HvWireFunc for the GBytes of the signal Output. */
static inline void
hv_wire_part (HvWire *wire, gpointer part)
{
  hv_wire_bytes (wire, part);
}

/* The first call: it opens the run that the server's command line names. */
typedef struct {
  HvJob *job;
  gboolean wants_skeleton;
  struct _HvShelf *shelf;

  char *digest; /* of the skeleton */
  GBytes *skeleton;
  GStrv others;
} HvOpenCall;

extern const HvProcedure hv_open_procedure;

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvOpenCall, hv_open_procedure.clear)

/* What hv_db_analyse() does for a remote run. */
HvDb *hv_fetch_analysed (HvDb *db, HvJob *job, GError **error);
extern const HvProcedure hv_analysis_procedure;
