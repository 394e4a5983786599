#include "analysis/score/sizes.h"

#include <otf2/OTF2_EventSizeEstimator.h>

#define SIZE_OF(event) OTF2_EventSizeEstimator_GetSizeOf##event##Event

#define MPI_COLLECTIVE                                                                                       \
  "([Aa]ll(gatherv?|reduce|toall[vw]?)|[Bb]arrier|[Bb]cast|[Ee]xscan|[Gg]atherv?|"                           \
  "[Rr]educe(_scatter(_block)?)?|[Ss]can|[Ss]catterv?)"
#define MPI_FILE_ACCESS "(read|write)(_all|_at|_at_all|_ordered|_shared)?"
#define LOCK_AND_UNLOCK "pthread_(mutex_unlock|cond_(timed)?wait)"
#define MAX_RECORDS 4

/* What a call records beside entering and leaving. Every line whose pattern matches the name counts. */
static const struct {
  const char *pattern;
  guint n_timestamps; /* some records share that of the call */
  size_t (*records[MAX_RECORDS]) (OTF2_EventSizeEstimator *estimator);
} extras[] = {
    {"MPI_([BRS]s|S)end|MPI_Sendrecv(_replace)?", 1, {SIZE_OF (MpiSend)}},
    {"MPI_Recv|MPI_Sendrecv(_replace)?", 1, {SIZE_OF (MpiRecv)}},
    {"MPI_I[brs]?send|MPI_([BRS]s|S)end_init", 2, {SIZE_OF (MpiIsend), SIZE_OF (MpiIsendComplete)}},
    {"MPI_Irecv", 2, {SIZE_OF (MpiIrecvRequest), SIZE_OF (MpiIrecv)}},
    {"MPI_" MPI_COLLECTIVE, 1, {SIZE_OF (MpiCollectiveBegin), SIZE_OF (MpiCollectiveEnd)}},
    {"MPI_I" MPI_COLLECTIVE,
     1,
     {SIZE_OF (NonBlockingCollectiveRequest), SIZE_OF (NonBlockingCollectiveComplete)}},

    {"!\\$omp parallel.*",
     4,
     {SIZE_OF (ThreadFork), SIZE_OF (ThreadJoin), SIZE_OF (ThreadTeamBegin), SIZE_OF (ThreadTeamEnd)}},
    {"!\\$omp task .*", 1, {SIZE_OF (ThreadTaskCreate), SIZE_OF (ThreadTaskComplete)}},
    {"!\\$omp task.*", 1, {SIZE_OF (ThreadTaskSwitch)}},
    {"omp_set_(nest_)?lock|" LOCK_AND_UNLOCK, 1, {SIZE_OF (ThreadAcquireLock)}},
    {"omp_unset_(nest_)?lock|" LOCK_AND_UNLOCK, 1, {SIZE_OF (ThreadReleaseLock)}},
    {"pthread_create.*", 3, {SIZE_OF (ThreadCreate), SIZE_OF (ThreadBegin), SIZE_OF (ThreadEnd)}},
    {"pthread_join.*", 1, {SIZE_OF (ThreadWait)}},

    {"shmem_([a-z]+_([pg]|i?(put|get))|i?(put|get)(\\d+|mem))|"
     "hipMemcpy(WithStream|(HtoD|DtoH|DtoD|FromSymbol)?(Async)?)",
     2,
     {SIZE_OF (RmaPut), SIZE_OF (RmaOpCompleteBlocking)}},
    {"shmem_([a-z]+_)?(c?swap|f?add|f?inc)", 0, {SIZE_OF (RmaAtomic)}},
    {"shmem_barrier_all", 1, {SIZE_OF (RmaOpCompleteRemote)}},
    {"shmem_(barrier(_all)?|(broadcast|f?collect)\\d+|\\w+_to_all)",
     2,
     {SIZE_OF (RmaCollectiveBegin), SIZE_OF (RmaCollectiveEnd)}},
    {"shmem_([a-z]+_)?wait(_until)?", 0, {SIZE_OF (RmaWaitChange)}},
    {"shmem_(set|test)_lock", 0, {SIZE_OF (RmaRequestLock)}},
    {"shmem_clear_lock", 0, {SIZE_OF (RmaReleaseLock)}},

    {"MPI_File_open|(creat|f?open)(64)?|openat|f(d|re)open",
     2,
     {SIZE_OF (IoCreateHandle), SIZE_OF (IoDestroyHandle)}},
    {"MPI_File_(close|delete)|unlink(at)?", 1, {SIZE_OF (IoDeleteFile)}},
    {"MPI_File_seek(_shared)?|lseek(64)?|fseek(o|o64)?|fsetpos|rewind", 1, {SIZE_OF (IoSeek)}},
    {"MPI_File_" MPI_FILE_ACCESS "|[fp]?(read|write)(v|64)?|f(data)?sync|syncfs|lio_listio|fflush|"
     "f?get[cs]|fputc|f?puts|(get|put)char|v?f?(printf|scanf)",
     2,
     {SIZE_OF (IoOperationBegin), SIZE_OF (IoOperationComplete)}},
    {"MPI_File_(i" MPI_FILE_ACCESS "|\\w+_begin)|sync|aio_(read|write)", 1, {SIZE_OF (IoOperationIssued)}},
    {"MPI_File_\\w+_end|sync|aio_(error|return)", 1, {SIZE_OF (IoOperationTest)}},
    {"dup[23]?|fcntl", 1, {SIZE_OF (IoDuplicateHandle)}},
    {"lockf|f(try)?lockfile", 2, {SIZE_OF (IoTryLock), SIZE_OF (IoAcquireLock)}},
    {"funlockfile", 1, {SIZE_OF (IoReleaseLock)}},
    {"aio_cancel", 1, {SIZE_OF (IoOperationCancelled)}},

    {"TRACE BUFFER FLUSH.*", 1, {SIZE_OF (BufferFlush)}},
    {"MEASUREMENT OFF.*", 2, {SIZE_OF (MeasurementOnOff), SIZE_OF (MeasurementOnOff)}},
};

struct _HvRecordSizes {
  gboolean sampled;
  gsize call; /* entering and leaving */
  gsize program;
  gsize counters;
  gsize number, text; /* parameters */
  gsize sample;
  GRegex *parameter;
  GRegex *names[G_N_ELEMENTS (extras)];
  gsize extras[G_N_ELEMENTS (extras)];
};

static gboolean
read_count (HvDb *db, const char *key, guint32 *count)
{
  const char *text = hv_db_get_property (db, key);
  guint64 value;

  if (text == NULL || !g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT32, &value, NULL))
    return FALSE;
  *count = (guint32) value;
  return TRUE;
}

/* The fewer definitions there are of a kind, the shorter a reference to one is. */
static OTF2_EventSizeEstimator *
make_estimator (HvDb *db)
{
  OTF2_EventSizeEstimator *estimator = OTF2_EventSizeEstimator_New ();
  guint32 n_metrics, n_measured = 0, n;
  const HvMetric *metrics = hv_db_get_metrics (db, &n_metrics);

  for (guint32 i = 0; i < n_metrics; i++)
    n_measured += metrics[i].origin == HV_ORIGIN_INPUT;
  OTF2_EventSizeEstimator_SetNumberOfMetricDefinitions (estimator, n_measured);
  if (!read_count (db, "defined_regions", &n))
    hv_db_get_functions (db, &n);
  OTF2_EventSizeEstimator_SetNumberOfRegionDefinitions (estimator, n);
  if (read_count (db, "defined_parameters", &n))
    OTF2_EventSizeEstimator_SetNumberOfParameterDefinitions (estimator, n);
  if (read_count (db, "defined_calling_contexts", &n))
    OTF2_EventSizeEstimator_SetNumberOfCallingContextDefinitions (estimator, n);
  if (read_count (db, "defined_interrupt_generators", &n))
    OTF2_EventSizeEstimator_SetNumberOfInterruptGeneratorDefinitions (estimator, n);
  return estimator;
}

HvRecordSizes *
hv_record_sizes_new (HvDb *db, gboolean sampled, guint n_counters)
{
  HvRecordSizes *self = g_new0 (HvRecordSizes, 1);
  OTF2_EventSizeEstimator *estimator = make_estimator (db);
  gsize timestamp = OTF2_EventSizeEstimator_GetSizeOfTimestamp (estimator);
  guint32 n_arguments;

  self->sampled = sampled;
  self->call = 2 * timestamp + (sampled ? SIZE_OF (CallingContextEnter) (estimator) +
                                              SIZE_OF (CallingContextLeave) (estimator)
                                        : SIZE_OF (Enter) (estimator) + SIZE_OF (Leave) (estimator));
  if (read_count (db, "program_arguments", &n_arguments))
    self->program =
        2 * timestamp + SIZE_OF (ProgramBegin) (estimator, n_arguments) + SIZE_OF (ProgramEnd) (estimator);
  if (n_counters > 0)
    self->counters = timestamp + 2 * SIZE_OF (Metric) (estimator, (guint8) MIN (n_counters, G_MAXUINT8));
  self->number = timestamp + SIZE_OF (ParameterInt) (estimator);
  self->text = timestamp + SIZE_OF (ParameterString) (estimator);
  self->sample = timestamp + SIZE_OF (CallingContextSample) (estimator);
  self->parameter = g_regex_new ("(?:^|, )[^=,]+=(-?[0-9][0-9.e+]*(?=, |$))?", G_REGEX_RAW, 0, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (extras); i++) {
    g_autofree char *whole = g_strdup_printf ("^(?:%s)$", extras[i].pattern);

    self->names[i] = g_regex_new (whole, G_REGEX_RAW, 0, NULL);
    self->extras[i] = extras[i].n_timestamps * timestamp;
    for (guint k = 0; k < MAX_RECORDS && extras[i].records[k] != NULL; k++)
      self->extras[i] += extras[i].records[k](estimator);
  }
  OTF2_EventSizeEstimator_Delete (estimator);
  return self;
}

void
hv_record_sizes_free (HvRecordSizes *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (extras); i++)
    g_regex_unref (self->names[i]);
  g_regex_unref (self->parameter);
  g_free (self);
}

guint
hv_record_sizes_of_visit (const HvRecordSizes *self, const char *name, const char *paradigm, gboolean is_root)
{
  gboolean is_artificial = g_str_equal (paradigm, "measurement") || g_str_equal (name, "MEASUREMENT OFF");
  gsize size = self->counters;

  if (g_str_equal (paradigm, "sampling"))
    return 0;
  if (self->sampled || !is_artificial)
    size += self->call;
  /* The first call on a GPU stream is a root too. */
  if (is_root && !g_str_equal (paradigm, "cuda") && !g_str_equal (paradigm, "opencl"))
    size += self->program;
  for (guint i = 0; i < G_N_ELEMENTS (extras); i++)
    if (g_regex_match (self->names[i], name, 0, NULL))
      size += self->extras[i];
  return (guint) size;
}

guint
hv_record_sizes_of_parameters (const HvRecordSizes *self, const char *label)
{
  g_autoptr (GMatchInfo) match = NULL;
  gsize size = 0;

  if (*label == '\0')
    return 0;
  for (g_regex_match (self->parameter, label, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    size += g_match_info_get_match_count (match) > 1 ? self->number : self->text;
  return (guint) size;
}

guint
hv_record_sizes_of_sample (const HvRecordSizes *self)
{
  return (guint) self->sample;
}
