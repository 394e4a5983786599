#include "importers/common/xml.h"

#include "base/error.h"
#include "importers/common/packed.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <zlib.h>

#define BLOCK_SIZE ((gsize) 64 * 1024)
#define LOOKAHEAD 16 /* enough for any character, reference or CDATA mark */
#define MAX_GROWTH 5 /* "&" becomes "&amp;" */
#define MAX_DEPTH 2000000
#define SAX_ATTRIBUTE_FIELDS 5 /* name, prefix, URI, start of the value, end of the value */

typedef struct {
  const char *path;
  const HvXmlHandler *handler;
  gpointer data;
  HvJob *job;
  xmlParserCtxtPtr context;
  GError *error;
  gsize depth;
  gboolean root_ended;
  gboolean input_ended;

  GArray *attributes; /* const char * */
  GByteArray *values; /* what they point to */
  char text[LOOKAHEAD + BLOCK_SIZE + 1];
  gsize n_waiting; /* bytes at the start of `text`: the end of the last block, not yet repaired */
  gboolean in_cdata;
  char repaired[MAX_GROWTH * (LOOKAHEAD + BLOCK_SIZE)];
  guint8 compressed[BLOCK_SIZE];
} Parser;

static void
stop_for_handler (Parser *self)
{
  if (g_error_matches (self->error, HV_ERROR, HV_ERROR_CORRUPT) ||
      g_error_matches (self->error, HV_ERROR, HV_ERROR_UNSUPPORTED))
    g_prefix_error (&self->error, "%s: line %d: ", self->path, xmlSAX2GetLineNumber (self->context));
  /* Unlike xmlStopParser(), this leaves alone the buffer that our caller is still reading. */
  self->context->disableSAX = 1;
}

/* libxml2 leaves the values in its input, without a NUL. */
static const char *const *
copy_attributes (Parser *self, guint n, const xmlChar **fields)
{
  gsize size = 0;

  for (gsize i = 0; i < n; i++)
    size += (gsize) (fields[i * SAX_ATTRIBUTE_FIELDS + 4] - fields[i * SAX_ATTRIBUTE_FIELDS + 3]) + 1;
  if (size > self->values->len)
    g_byte_array_set_size (self->values, (guint) size);
  if (2 * n > self->attributes->len)
    g_array_set_size (self->attributes, 2 * n);

  const char **pairs = (const char **) self->attributes->data;
  char *value = (char *) self->values->data;

  for (gsize i = 0; i < n; i++, fields += SAX_ATTRIBUTE_FIELDS) {
    gsize length = (gsize) (fields[4] - fields[3]);

    pairs[2 * i] = (const char *) fields[0];
    pairs[2 * i + 1] = memcpy (value, fields[3], length);
    value[length] = '\0';
    value += length + 1;
  }
  return pairs;
}

static void
on_start (void *data, const xmlChar *name, G_GNUC_UNUSED const xmlChar *prefix,
          G_GNUC_UNUSED const xmlChar *uri, G_GNUC_UNUSED int n_namespaces,
          G_GNUC_UNUSED const xmlChar **namespaces, int n_attributes, int n_from_dtd, const xmlChar **fields)
{
  Parser *self = data;
  HvXmlElement element = {.name = (const char *) name, .n_attributes = (guint) (n_attributes - n_from_dtd)};

  if (++self->depth > MAX_DEPTH && self->error == NULL) {
    hv_fail (&self->error, HV_ERROR_UNSUPPORTED, "nested deeper than the limit of %d elements", MAX_DEPTH);
    stop_for_handler (self);
  }
  if (self->error != NULL || self->handler->start == NULL)
    return;
  element.attributes = copy_attributes (self, element.n_attributes, fields);
  if (!self->handler->start (&element, self->data, &self->error))
    stop_for_handler (self);
}

static void
on_end (void *data, const xmlChar *name, G_GNUC_UNUSED const xmlChar *prefix,
        G_GNUC_UNUSED const xmlChar *uri)
{
  Parser *self = data;

  self->root_ended = --self->depth == 0;
  if (self->error == NULL && self->handler->end != NULL &&
      !self->handler->end ((const char *) name, self->data, &self->error))
    stop_for_handler (self);
}

static void
on_text (void *data, const xmlChar *text, int length)
{
  Parser *self = data;

  if (self->error == NULL && self->handler->text != NULL &&
      !self->handler->text ((const char *) text, (gsize) length, self->data, &self->error))
    stop_for_handler (self);
}

static void
fail_truncated (Parser *self)
{
  hv_fail_corrupt (&self->error, self->path, "line %d: truncated: the XML ends before its last closing tag",
                   xmlSAX2GetLineNumber (self->context));
}

static void
on_error (void *data, const xmlError *fault)
{
  Parser *self = data;

  if (self->error != NULL || fault->level != XML_ERR_FATAL)
    return;
  if (self->input_ended && !self->root_ended) {
    fail_truncated (self);
    return;
  }

  g_autofree char *cause = g_utf8_make_valid (fault->message != NULL ? fault->message : "", -1);
  hv_fail_corrupt (&self->error, self->path, "line %d: damaged XML: %s", fault->line,
                   g_strchomp (g_strdelimit (cause, "\n", ' ')));
}

static gboolean
is_plain (char byte)
{
  return (signed char) byte >= ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

static gboolean
all_plain (const char *text, gsize size)
{
  guint8 odd = 0;

  /* No early exit, so that it is vectorised. */
  for (gsize i = 0; i < size; i++)
    odd |= (guint8) (((signed char) text[i] < ' ') & (text[i] != '\n') & (text[i] != '\t')) |
           (guint8) ((text[i] == '&') | (text[i] == '['));
  return odd == 0;
}

static gboolean
starts_reference (const char *text)
{
  gsize end = text[1] == '#' ? 2 : 1;
  gsize start = end;

  while (end < LOOKAHEAD - 1 && g_ascii_isalnum (text[end]))
    end++;
  return end > start && text[end] == ';';
}

/* A NUL stays: it means damage. */
static char *
repair_ascii (Parser *self, const char *text, char *out)
{
  if (*text == '[' && strncmp (text, "[CDATA[", strlen ("[CDATA[")) == 0)
    self->in_cdata = TRUE;
  else if (*text == ']' && strncmp (text, "]]>", strlen ("]]>")) == 0)
    self->in_cdata = FALSE;
  else if (*text == '&' && !self->in_cdata && !starts_reference (text))
    return g_stpcpy (out, "&amp;");
  *out = (char) (is_plain (*text) || *text == '\0' ? *text : '?');
  return out + 1;
}

/* Makes `text` up to `end` into what XML allows, and returns the size of that. The rest waits. */
static gsize
repair (Parser *self, gsize end, gsize size)
{
  char *out = self->repaired;
  gsize i = 0;

  self->text[size] = '\0';
  while (i < end) {
    guint8 byte = (guint8) self->text[i];

    if (byte < 0x80) {
      out = repair_ascii (self, self->text + i++, out);
      continue;
    }

    gunichar character = g_utf8_get_char_validated (self->text + i, (gssize) (size - i));
    gboolean valid = character <= 0x10ffff && character != 0xfffe && character != 0xffff;
    gint length = g_unichar_to_utf8 (valid ? character : byte, out);

    out += length;
    i += valid ? (gsize) length : 1;
  }
  self->n_waiting = size - i;
  memmove (self->text, self->text + i, self->n_waiting);
  return (gsize) (out - self->repaired);
}

/* Parses the `size` bytes that were just put after the waiting ones. */
static gboolean
push (Parser *self, gsize size)
{
  size += self->n_waiting;
  self->n_waiting = 0;
  if (!self->in_cdata && all_plain (self->text, size))
    xmlParseChunk (self->context, self->text, (int) size, FALSE);
  else
    xmlParseChunk (self->context, self->repaired, (int) repair (self, size - MIN (size, LOOKAHEAD), size),
                   FALSE);
  return self->error == NULL && (self->job == NULL || hv_job_check (self->job, &self->error));
}

static gboolean
read_block (Parser *self, const HvFile *file, guint64 offset, void *out, gsize size)
{
  if (self->job != NULL)
    hv_job_advance (self->job, size);
  return hv_file_read (file, offset, out, size, &self->error);
}

static void
push_plain (Parser *self, const HvFile *file, guint64 offset, guint64 size)
{
  for (guint64 done = 0; done < size; done += BLOCK_SIZE) {
    gsize n = MIN (BLOCK_SIZE, size - done);

    if (!read_block (self, file, offset + done, self->text + self->n_waiting, n) || !push (self, n))
      return;
  }
}

static void
push_compressed (Parser *self, const HvFile *file, guint64 offset, guint64 size)
{
  z_stream stream = {0};
  int status = inflateInit2 (&stream, MAX_WBITS + 16);

  for (guint64 done = 0, n_inflated = 0; status == Z_OK;) {
    if (stream.avail_in == 0) {
      stream.next_in = self->compressed;
      stream.avail_in = (uInt) MIN (BLOCK_SIZE, size - done);
      if (!read_block (self, file, offset + done, self->compressed, stream.avail_in))
        break;
      done += stream.avail_in;
    }
    stream.next_out = (Bytef *) self->text + self->n_waiting;
    stream.avail_out = BLOCK_SIZE;
    status = inflate (&stream, Z_NO_FLUSH);
    n_inflated += BLOCK_SIZE - stream.avail_out;
    if (!hv_check_inflated_size (self->path, n_inflated, done - stream.avail_in, &self->error))
      break;
    if ((status == Z_OK || status == Z_STREAM_END) && !push (self, BLOCK_SIZE - stream.avail_out))
      break;
    /* A gzip file may be several, one after the other. */
    if (status == Z_STREAM_END && !self->root_ended && (stream.avail_in > 0 || done < size))
      status = inflateReset (&stream);
  }
  if (self->error == NULL && status == Z_BUF_ERROR)
    hv_fail_corrupt (&self->error, self->path, "truncated: the compressed XML ends early");
  else if (self->error == NULL && status != Z_STREAM_END)
    hv_fail_corrupt (&self->error, self->path, "the compressed XML is damaged: %s",
                     stream.msg != NULL ? stream.msg : zError (status));
  inflateEnd (&stream);
}

static void
run (Parser *self, const HvFile *file, guint64 offset, guint64 size)
{
  guint8 magic[2] = {0};

  if (!hv_file_read (file, offset, magic, MIN (size, sizeof magic), &self->error))
    return;
  if (hv_is_gzip (magic, sizeof magic))
    push_compressed (self, file, offset, size);
  else
    push_plain (self, file, offset, size);
  if (self->error == NULL)
    xmlParseChunk (self->context, self->repaired, (int) repair (self, self->n_waiting, self->n_waiting),
                   FALSE);
  if (self->error != NULL)
    return;

  self->input_ended = TRUE;
  xmlParseChunk (self->context, NULL, 0, TRUE);
  if (self->error == NULL && !self->root_ended)
    fail_truncated (self);
}

gboolean
hv_xml_parse (const HvFile *file, guint64 offset, guint64 size, const HvXmlHandler *handler, gpointer data,
              HvJob *job, GError **error)
{
  /* With no callback that declares or finds an entity, only XML's own five exist. */
  xmlSAXHandler sax = {
      .initialized = XML_SAX2_MAGIC,
      .startElementNs = on_start,
      .endElementNs = on_end,
      .characters = on_text,
      .ignorableWhitespace = on_text,
      .serror = (xmlStructuredErrorFunc) on_error, /* its parameter is const since libxml2 2.12 */
  };
  g_autofree Parser *self = g_new0 (Parser, 1);

  self->path = hv_file_get_path (file);
  self->handler = handler;
  self->data = data;
  self->job = job;
  xmlInitParser ();
  self->context = xmlCreatePushParserCtxt (&sax, self, NULL, 0, NULL);
  if (self->context == NULL)
    return hv_fail (error, HV_ERROR_IO, "%s: not enough memory to read it", self->path);
  xmlCtxtUseOptions (self->context,
                     XML_PARSE_NOENT | XML_PARSE_NONET | XML_PARSE_HUGE | XML_PARSE_IGNORE_ENC);
  self->attributes = g_array_new (FALSE, FALSE, sizeof (const char *));
  self->values = g_byte_array_new ();

  run (self, file, offset, size);

  xmlFreeDoc (self->context->myDoc); /* made by an entity declaration */
  xmlFreeParserCtxt (self->context);
  g_array_unref (self->attributes);
  g_byte_array_unref (self->values);
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, self->error);
  return FALSE;
}
