/* trace-floor FILE.otf2
 *
 * The least that any reader of a trace must do: one thread decodes all events with libotf2, location after
 * location, and keeps nothing. Prints how many there were. */
#include <glib.h>
#include <otf2/otf2.h>
#include <stdlib.h>

static void
check (OTF2_ErrorCode code)
{
  if (code == OTF2_SUCCESS)
    return;
  g_printerr ("trace-floor: %s\n", OTF2_Error_GetDescription (code));
  exit (1);
}

static OTF2_CallbackCode
on_location (void *locations, OTF2_LocationRef id, G_GNUC_UNUSED OTF2_StringRef name,
             G_GNUC_UNUSED OTF2_LocationType type, G_GNUC_UNUSED uint64_t n_events,
             G_GNUC_UNUSED OTF2_LocationGroupRef group)
{
  g_array_append_val ((GArray *) locations, id);
  return OTF2_CALLBACK_SUCCESS;
}

#define EVENT_PARAMETERS                                                                                     \
  G_GNUC_UNUSED OTF2_LocationRef location, G_GNUC_UNUSED OTF2_TimeStamp time,                                \
      G_GNUC_UNUSED uint64_t position, G_GNUC_UNUSED void *data,                                             \
      G_GNUC_UNUSED OTF2_AttributeList *attributes

static OTF2_CallbackCode
on_call (EVENT_PARAMETERS, G_GNUC_UNUSED OTF2_RegionRef region)
{
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_message (EVENT_PARAMETERS, G_GNUC_UNUSED uint32_t peer, G_GNUC_UNUSED OTF2_CommRef communicator,
            G_GNUC_UNUSED uint32_t tag, G_GNUC_UNUSED uint64_t bytes)
{
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_request (EVENT_PARAMETERS, G_GNUC_UNUSED uint64_t request)
{
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_message_request (EVENT_PARAMETERS, G_GNUC_UNUSED uint32_t peer, G_GNUC_UNUSED OTF2_CommRef communicator,
                    G_GNUC_UNUSED uint32_t tag, G_GNUC_UNUSED uint64_t bytes, G_GNUC_UNUSED uint64_t request)
{
  return OTF2_CALLBACK_SUCCESS;
}

static GArray *
read_locations (OTF2_Reader *reader)
{
  GArray *locations = g_array_new (FALSE, FALSE, sizeof (OTF2_LocationRef));
  OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader (reader);
  OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New ();
  uint64_t n;

  OTF2_GlobalDefReaderCallbacks_SetLocationCallback (callbacks, on_location);
  check (OTF2_Reader_RegisterGlobalDefCallbacks (reader, definitions, callbacks, locations));
  OTF2_GlobalDefReaderCallbacks_Delete (callbacks);
  check (OTF2_Reader_ReadAllGlobalDefinitions (reader, definitions, &n));
  return locations;
}

static uint64_t
read_events (OTF2_Reader *reader, OTF2_LocationRef location)
{
  OTF2_DefReader *definitions = OTF2_Reader_GetDefReader (reader, location);
  OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New ();
  OTF2_EvtReader *events;
  uint64_t n;

  if (definitions != NULL) {
    check (OTF2_Reader_ReadAllLocalDefinitions (reader, definitions, &n));
    check (OTF2_Reader_CloseDefReader (reader, definitions));
  }
  OTF2_EvtReaderCallbacks_SetEnterCallback (callbacks, on_call);
  OTF2_EvtReaderCallbacks_SetLeaveCallback (callbacks, on_call);
  OTF2_EvtReaderCallbacks_SetMpiSendCallback (callbacks, on_message);
  OTF2_EvtReaderCallbacks_SetMpiRecvCallback (callbacks, on_message);
  OTF2_EvtReaderCallbacks_SetMpiIsendCallback (callbacks, on_message_request);
  OTF2_EvtReaderCallbacks_SetMpiIrecvCallback (callbacks, on_message_request);
  OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback (callbacks, on_request);
  OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback (callbacks, on_request);

  events = OTF2_Reader_GetEvtReader (reader, location);
  check (OTF2_Reader_RegisterEvtCallbacks (reader, events, callbacks, NULL));
  OTF2_EvtReaderCallbacks_Delete (callbacks);
  check (OTF2_Reader_ReadAllLocalEvents (reader, events, &n));
  check (OTF2_Reader_CloseEvtReader (reader, events));
  return n;
}

int
main (int argc, char **argv)
{
  OTF2_Reader *reader = argc == 2 ? OTF2_Reader_Open (argv[1]) : NULL;
  g_autoptr (GArray) locations = NULL;
  guint64 n_events = 0;

  if (reader == NULL) {
    g_printerr ("usage: trace-floor FILE.otf2\n");
    return 2;
  }
  check (OTF2_Reader_SetSerialCollectiveCallbacks (reader));
  locations = read_locations (reader);
  for (guint i = 0; i < locations->len; i++)
    check (OTF2_Reader_SelectLocation (reader, g_array_index (locations, OTF2_LocationRef, i)));
  check (OTF2_Reader_OpenDefFiles (reader));
  check (OTF2_Reader_OpenEvtFiles (reader));
  for (guint i = 0; i < locations->len; i++)
    n_events += read_events (reader, g_array_index (locations, OTF2_LocationRef, i));
  check (OTF2_Reader_Close (reader));
  g_print ("%" G_GUINT64_FORMAT "\n", n_events);
  return 0;
}
