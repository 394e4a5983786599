/* Streams an XML document through callbacks, in constant memory. No DTD, entity or URL is ever loaded, and
 * nothing is printed. Text is UTF-8; tools copy names from programs unchecked, so any other byte is taken as
 * Latin-1, and an "&" that starts no reference as itself. */
#pragma once

#include "base/file.h"
#include "base/job.h"

/* A start tag. It and its strings live until the callback returns. */
typedef struct {
  const char *name;
  guint n_attributes;
  const char *const *attributes; /* name, value, name, value... */
} HvXmlElement;

/* Any may be NULL. A callback that fails gives only the cause: "PATH: line N: " is put before the message of
 * an HV_ERROR_CORRUPT or HV_ERROR_UNSUPPORTED. */
typedef struct {
  gboolean (*start) (const HvXmlElement *element, gpointer data, GError **error);
  gboolean (*end) (const char *name, gpointer data, GError **error);
  /* Not NUL-ended, and cut into pieces anywhere between two characters. */
  gboolean (*text) (const char *text, gsize length, gpointer data, GError **error);
} HvXmlHandler;

/* Parses `size` bytes of `file` from `offset`, which may be compressed by gzip. `job`, which may be NULL, can
 * cancel it and advances by `size` in all; the caller begins the phase. */
gboolean hv_xml_parse (const HvFile *file, guint64 offset, guint64 size, const HvXmlHandler *handler,
                       gpointer data, HvJob *job, GError **error);

/* An attribute's value, or NULL. */
const char *hv_xml_get (const HvXmlElement *self, const char *name);
/* The same, but its absence is an error. */
const char *hv_xml_require (const HvXmlElement *self, const char *name, GError **error);

/* These leave `value` alone when the attribute is absent, and fail when it is no number or above `max`. */
gboolean hv_xml_get_uint (const HvXmlElement *self, const char *name, guint64 max, guint64 *value,
                          GError **error);
gboolean hv_xml_get_int (const HvXmlElement *self, const char *name, gint64 *value, GError **error);

/* These fail when it is absent, too. */
gboolean hv_xml_require_uint (const HvXmlElement *self, const char *name, guint64 max, guint64 *value,
                              GError **error);
gboolean hv_xml_require_double (const HvXmlElement *self, const char *name, double *value, GError **error);
