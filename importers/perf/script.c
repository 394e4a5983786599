/* Puts the lines of `perf script` together into samples. */
#include "importers/common/scan.h"
#include "importers/perf/profile.h"
#include "importers/perf/recording.h"

#include <string.h>

#define MAX_CLOCK_OFFSET ((gint64) 4e18)

typedef struct {
  HvPerfProfile *profile;
  HvText *text;

  gboolean has_sample;
  HvPerfSample sample;
  gboolean has_heading_frame; /* which counts only if no stack follows */
  GArray *frames;
  GString *frame; /* the last, which its place may yet follow */
  gboolean in_record;
  gboolean has_full_headings;

  guint64 n_lost, n_skipped, first_skipped;
} Reader;

static void
skip_line (Reader *self, guint64 number)
{
  if (self->n_skipped++ == 0)
    self->first_skipped = number;
}

static void
end_frame (Reader *self)
{
  if (self->frame->len == 0)
    return;

  guint32 frame = hv_perf_profile_add_frame (self->profile, self->frame->str);
  if (frame != HV_NONE)
    g_array_append_val (self->frames, frame);
  else
    skip_line (self, hv_text_get_line_number (self->text) - 1);
  g_string_truncate (self->frame, 0);
}

static void
end_sample (Reader *self)
{
  end_frame (self);
  if (self->has_sample)
    hv_perf_profile_add_sample (self->profile, self->sample, (const guint32 *) (gpointer) self->frames->data,
                                self->frames->len);
  g_array_set_size (self->frames, 0);
  self->has_sample = self->has_heading_frame = self->in_record = FALSE;
}

static void
begin_sample (Reader *self, const HvPerfHeading *heading)
{
  end_sample (self);
  self->in_record = hv_perf_heading_is_record (heading);
  if (self->in_record) {
    const char *at = heading->rest;
    guint64 n;

    if (hv_scan_word (&at, "lost") && hv_scan_uint (&at, &n))
      self->n_lost += n;
    return;
  }
  self->has_sample = TRUE;
  self->sample = hv_perf_profile_make_sample (self->profile, heading);
  self->has_heading_frame = heading->frame != NULL;
  if (self->has_heading_frame)
    g_string_assign (self->frame, heading->frame);
}

static void
take_frame (Reader *self, const char *line)
{
  if (self->in_record)
    return;
  if (!self->has_sample && self->has_full_headings) {
    skip_line (self, hv_text_get_line_number (self->text));
    return;
  }
  if (!self->has_sample) {
    HvPerfHeading none = hv_perf_heading_parse ("");

    begin_sample (self, &none);
  }
  if (!self->has_heading_frame)
    end_frame (self);
  self->has_heading_frame = FALSE;
  g_string_assign (self->frame, hv_skip_blanks (line));
}

/* The text after "# KEY : ", or NULL. */
static const char *
get_value (const char *line, const char *start)
{
  return g_str_has_prefix (line, start) ? line + strlen (start) : NULL;
}

static void
take_rank (Reader *self, const char *at)
{
  HvPerfInput *input = hv_perf_profile_get_input (self->profile);
  guint64 rank, n_ranks;

  if (hv_scan_uint (&at, &rank) && hv_scan_word (&at, "of") && hv_scan_uint (&at, &n_ranks) &&
      MAX (rank, n_ranks) < G_MAXINT32) {
    input->rank = (gint32) rank;
    input->n_ranks = (gint32) n_ranks;
    self->profile->has_link_names = TRUE;
  }
}

static void
take_comment (Reader *self, const char *line)
{
  HvPerfProfile *profile = self->profile;
  HvPerfInput *input = hv_perf_profile_get_input (profile);
  const char *value;

  if ((value = get_value (line, "# hostname : ")) != NULL) {
    input->host = g_string_chunk_insert_const (profile->strings, value);
  } else if ((value = get_value (line, "# perf version : ")) != NULL) {
    g_autofree char *creator = g_strconcat ("perf ", value, NULL);

    hv_writer_set_property (profile->writer, "creator", creator);
  } else if ((value = get_value (line, input->rank >= 0 ? HV_RECORDING_COMMAND : "# cmdline : ")) != NULL) {
    hv_writer_set_property (profile->writer, "command", value);
  } else if ((value = get_value (line, HV_RECORDING_RANK)) != NULL) {
    take_rank (self, value);
  } else if ((value = get_value (line, HV_RECORDING_CLOCK)) != NULL) {
    g_ascii_string_to_signed (value, 10, -MAX_CLOCK_OFFSET, MAX_CLOCK_OFFSET, &input->clock_offset, NULL);
  } else if ((value = get_value (line, HV_RECORDING_BUILD_ID)) != NULL) {
    hv_perf_profile_add_build_id (profile, value);
  }
}

/* After a frame come its place, indented by two, and fields such as registers, indented by one. */
static void
take_other_line (Reader *self, const char *line)
{
  HvPerfHeading heading = hv_perf_heading_parse (line);
  gboolean follows_frame = self->frame->len > 0;

  if (!heading.has_time && self->has_sample && !self->has_heading_frame &&
      hv_perf_line_is_loose_frame (line)) {
    take_frame (self, line);
  } else if (!heading.has_time && follows_frame && g_str_has_prefix (line, " ilen: ")) {
    return;
  } else if (heading.has_time ||
             (heading.event.length > 0 && (heading.has_tid || !self->has_full_headings))) {
    self->has_full_headings |= heading.has_time || heading.has_tid;
    begin_sample (self, &heading);
  } else if (follows_frame && line[0] == ' ' && heading.frame == NULL) {
    if (line[1] == ' ' && strchr (self->frame->str, '\n') == NULL)
      g_string_append (g_string_append_c (self->frame, '\n'), line);
  } else if (!self->has_full_headings) {
    begin_sample (self, &heading);
  } else {
    skip_line (self, hv_text_get_line_number (self->text));
  }
}

/* Where other frames end in their module, one that does not was cut. */
static gboolean
is_cut (const Reader *self, const char *line)
{
  return hv_text_is_cut (self->text) && self->profile->modules->len > 0 && line[0] != '#' &&
         !g_str_has_suffix (line, ")") && hv_perf_place_line_parse (line).line == 0;
}

static void
take_line (Reader *self, const char *line)
{
  if (line[0] == '\0') {
    if (self->frame->len > 0 || self->in_record)
      end_sample (self);
  } else if (is_cut (self, line)) {
    hv_writer_note (self->profile->writer, HV_SEVERITY_WARNING, "truncated", 1,
                    "%s ends within a sample, which is left out", hv_text_get_path (self->text));
    self->has_sample &= line[0] != '\t';
  } else if (line[0] == '\t') {
    take_frame (self, line);
  } else if (line[0] == '#' && !g_ascii_isalnum (line[1])) {
    take_comment (self, line);
  } else if (line[0] != '|') {
    take_other_line (self, line);
  }
}

gboolean
hv_perf_profile_read_script (HvPerfProfile *self, HvText *text, GError **error)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GString) frame = g_string_new (NULL);
  Reader reader = {self, text, .frames = frames, .frame = frame};

  for (const char *line; (line = hv_text_next (text)) != NULL;)
    take_line (&reader, line);
  end_sample (&reader);

  hv_writer_note (self->writer, HV_SEVERITY_WARNING, "samples_lost", reader.n_lost,
                  "perf lost samples, as they came faster than it could write them; sample less often");
  hv_writer_note (self->writer, HV_SEVERITY_WARNING, "line_skipped", reader.n_skipped,
                  "lines that are no part of a sample were skipped, first line %" G_GUINT64_FORMAT " of %s",
                  reader.first_skipped, hv_text_get_path (text));
  return hv_text_finish (text, error);
}
