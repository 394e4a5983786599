/* The kinds of event that the importer listens to, and how each lies in a file. */
#pragma once

#include <glib.h>
#include <otf2/otf2.h>

/* X (the name in libotf2, the number in files, the fields, how many they are). A letter is one field:
 *
 *   b  a byte                u  32 bits, packed       U  64 bits, packed       t  a timestamp
 *
 * The other capitals are 32-bit ids that a location maps to global ones: Communicator, File, Group, Handle,
 * Interrupt generator, Parameter, Region, String, Window, calling conteXt. A record starts with its length,
 * but for those marked "=", which are one packed number. */
/* clang-format off */
#define HV_OTF2_PLAIN_EVENTS(X) \
  X (BufferFlush, 10, "t", 1) \
  X (MeasurementOnOff, 11, "b", 1) \
  X (Enter, 12, "=R", 1) \
  X (Leave, 13, "=R", 1) \
  X (MpiSend, 14, "uCuU", 4) \
  X (MpiIsend, 15, "uCuUU", 5) \
  X (MpiIsendComplete, 16, "=U", 1) \
  X (MpiIrecvRequest, 17, "=U", 1) \
  X (MpiRecv, 18, "uCuU", 4) \
  X (MpiIrecv, 19, "uCuUU", 5) \
  X (MpiRequestTest, 20, "=U", 1) \
  X (MpiRequestCancelled, 21, "=U", 1) \
  X (MpiCollectiveBegin, 22, "", 0) \
  X (MpiCollectiveEnd, 23, "bCuUU", 5) \
  X (OmpFork, 24, "=u", 1) \
  X (OmpJoin, 25, "", 0) \
  X (OmpAcquireLock, 26, "uu", 2) \
  X (OmpReleaseLock, 27, "uu", 2) \
  X (OmpTaskCreate, 28, "=U", 1) \
  X (OmpTaskSwitch, 29, "=U", 1) \
  X (OmpTaskComplete, 30, "=U", 1) \
  X (ParameterString, 32, "PS", 2) \
  X (ParameterInt, 33, "PU", 2) \
  X (ParameterUnsignedInt, 34, "PU", 2) \
  X (RmaCollectiveEnd, 38, "buWuUU", 6) \
  X (RmaGroupSync, 39, "uWG", 3) \
  X (RmaRequestLock, 40, "WuUb", 4) \
  X (RmaAcquireLock, 41, "WuUb", 4) \
  X (RmaReleaseLock, 43, "WuU", 3) \
  X (RmaPut, 46, "WuUU", 4) \
  X (RmaGet, 47, "WuUU", 4) \
  X (RmaAtomic, 48, "WubUUU", 6) \
  X (RmaOpCompleteBlocking, 49, "WU", 2) \
  X (RmaOpCompleteNonBlocking, 50, "WU", 2) \
  X (RmaOpCompleteRemote, 52, "WU", 2) \
  X (ThreadFork, 53, "bu", 2) \
  X (ThreadJoin, 54, "b", 1) \
  X (ThreadTeamBegin, 55, "C", 1) \
  X (ThreadTeamEnd, 56, "C", 1) \
  X (ThreadAcquireLock, 57, "buu", 3) \
  X (ThreadReleaseLock, 58, "buu", 3) \
  X (ThreadTaskCreate, 59, "Cuu", 3) \
  X (ThreadTaskSwitch, 60, "Cuu", 3) \
  X (ThreadTaskComplete, 61, "Cuu", 3) \
  X (ThreadCreate, 62, "CU", 2) \
  X (ThreadBegin, 63, "CU", 2) \
  X (ThreadWait, 64, "CU", 2) \
  X (ThreadEnd, 65, "CU", 2) \
  X (CallingContextEnter, 66, "Xu", 2) \
  X (CallingContextLeave, 67, "X", 1) \
  X (CallingContextSample, 68, "XuI", 3) \
  X (IoCreateHandle, 69, "Hbuu", 4) \
  X (IoDestroyHandle, 70, "H", 1) \
  X (IoDuplicateHandle, 71, "HHu", 3) \
  X (IoSeek, 72, "HUbU", 4) \
  X (IoDeleteFile, 74, "bF", 2) \
  X (IoOperationBegin, 75, "HbuUU", 5) \
  X (IoOperationComplete, 78, "HUU", 3) \
  X (IoOperationCancelled, 79, "HU", 2) \
  X (IoAcquireLock, 80, "Hb", 2) \
  X (IoReleaseLock, 81, "Hb", 2) \
  X (ProgramEnd, 84, "U", 1) \
  X (NonBlockingCollectiveRequest, 85, "U", 1) \
  X (NonBlockingCollectiveComplete, 86, "bCuUUU", 6)

/* With those that hold a list, and the one that stands for all of a later version. */
#define HV_OTF2_EVENTS(X) HV_OTF2_PLAIN_EVENTS (X) X (Metric, 31) X (ProgramBegin, 83) X (Unknown, 89)

#define HV_OTF2_DECLARE_CALLBACK(name, ...) OTF2_EvtReaderCallback_##name name;
#define HV_OTF2_DECLARE_TYPE(name, number, ...) HV_OTF2_TYPE_##name = (number),
/* clang-format on */

typedef enum {
  HV_OTF2_EVENTS (HV_OTF2_DECLARE_TYPE)
} HvOtf2EventType;

/* An ENTER or LEAVE without attributes. */
typedef struct {
  OTF2_TimeStamp stamp;
  OTF2_RegionRef region;
  gboolean is_leave;
} HvOtf2Call;

/* A record of a point-to-point message or its request, without attributes. */
typedef struct {
  OTF2_TimeStamp stamp;
  HvOtf2EventType type; /* from MpiSend to MpiRequestCancelled; it has some of the fields below */
  guint32 peer;
  OTF2_CommRef comm;
  guint32 tag;
  guint64 bytes, request;
  gsize n_calls_before; /* in its run */
} HvOtf2Message;

#define HV_OTF2_MAX_RUN 128

/* Events that follow each other, and whose times do not fall. */
typedef struct {
  OTF2_TimeStamp first, last;
  gsize n_calls, n_messages;
  HvOtf2Call calls[HV_OTF2_MAX_RUN];
  HvOtf2Message messages[HV_OTF2_MAX_RUN];
} HvOtf2Run;

/* As libotf2's, but `attributes` may be NULL, and `position` and the result mean nothing. Any may be NULL. */
typedef struct {
  HV_OTF2_EVENTS (HV_OTF2_DECLARE_CALLBACK)
  /* Most events are these. It may get any run of them in place of their own callbacks. */
  void (*run) (void *data, const HvOtf2Run *run);
} HvOtf2Callbacks;

typedef struct {
  const HvOtf2Callbacks *callbacks;
  void *data;
  /* May be NULL. Called after every batch of events; FALSE ends the reading. */
  gboolean (*after_batch) (void *data, guint64 n_events, GError **error);
} HvOtf2Listener;
