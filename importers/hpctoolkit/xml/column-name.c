#include "importers/hpctoolkit/xml/column-name.h"

#include <string.h>

static gboolean
cut_suffix (char *name, const char *suffix)
{
  gboolean found = g_str_has_suffix (name, suffix);

  if (found)
    name[strlen (name) - strlen (suffix)] = '\0';
  return found;
}

static HvXmlStatistic
cut_statistic (char *name)
{
  static const struct {
    const char *suffix;
    HvXmlStatistic statistic;
  } statistics[] = {
      {":Sum", HV_XML_STATISTIC_SUM},         {":Mean", HV_XML_STATISTIC_FROM_SUM},
      {":StdDev", HV_XML_STATISTIC_FROM_SUM}, {":CfVar", HV_XML_STATISTIC_FROM_SUM},
      {":%CfVar", HV_XML_STATISTIC_FROM_SUM}, {":Min", HV_XML_STATISTIC_OTHER},
      {":Max", HV_XML_STATISTIC_OTHER},
  };
  gboolean accumulator = cut_suffix (name, ":num-src") || cut_suffix (name, ":accum2");

  for (gsize i = 0; i < G_N_ELEMENTS (statistics); i++)
    if (cut_suffix (name, statistics[i].suffix))
      return accumulator ? HV_XML_STATISTIC_OTHER : statistics[i].statistic;
  return accumulator ? HV_XML_STATISTIC_OTHER : HV_XML_STATISTIC_SUM;
}

/* -1 when there is none. */
static gint32
read_number (char **text)
{
  guint64 number = g_ascii_isdigit (**text) ? g_ascii_strtoull (*text, text, 10) : G_MAXUINT64;

  return number <= G_MAXINT32 ? (gint32) number : -1;
}

/* ".[RANK,THREAD]", or ".[RANK]" for a program without threads. */
static void
cut_thread (HvColumnName *self)
{
  char *start = g_strrstr (self->metric, ".[");

  if (start == NULL)
    return;

  char *at = start + 2;
  gint32 rank = read_number (&at);
  gint32 thread = 0;

  if (*at == ',') {
    at++;
    thread = read_number (&at);
  }
  if (rank < 0 || thread < 0 || *at != ']')
    return;
  self->rank = rank;
  self->thread = thread;
  memmove (start, at + 1, strlen (at + 1) + 1);
}

HvColumnName
hv_column_name_parse (const char *name, gboolean summary)
{
  HvColumnName self = {
      .metric = g_strdup (name), .statistic = HV_XML_STATISTIC_SUM, .rank = -1, .thread = -1};

  if (cut_suffix (self.metric, " (I)"))
    self.flavour = 'I';
  else if (cut_suffix (self.metric, " (E)"))
    self.flavour = 'E';
  if (summary)
    self.statistic = cut_statistic (self.metric);
  cut_thread (&self);
  return self;
}
