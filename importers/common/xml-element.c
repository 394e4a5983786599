/* The attributes of a start tag. */
#include "importers/common/xml.h"

#include "base/error.h"
#include "importers/common/scan.h"

const char *
hv_xml_get (const HvXmlElement *self, const char *name)
{
  for (gsize i = 0; i < self->n_attributes; i++)
    if (self->attributes[2 * i][0] == name[0] && strcmp (self->attributes[2 * i], name) == 0)
      return self->attributes[2 * i + 1];
  return NULL;
}

const char *
hv_xml_require (const HvXmlElement *self, const char *name, GError **error)
{
  const char *text = hv_xml_get (self, name);

  if (text == NULL)
    hv_fail (error, HV_ERROR_CORRUPT, "<%s> has no attribute %s", self->name, name);
  return text;
}

static gboolean
fail_number (const HvXmlElement *self, const char *name, const char *fault, GError **error)
{
  g_autofree char *text = g_strescape (hv_xml_get (self, name), NULL);

  return hv_fail (error, HV_ERROR_CORRUPT, "%s=\"%.40s\" of <%s> is %s", name, text, self->name, fault);
}

static gboolean
parse_digits (const char *text, guint64 max, guint64 *value)
{
  guint64 number;

  if (!g_ascii_isdigit (*text) || !hv_scan_uint (&text, &number) || *hv_skip_blanks (text) != '\0' ||
      number > max)
    return FALSE;
  *value = number;
  return TRUE;
}

gboolean
hv_xml_get_uint (const HvXmlElement *self, const char *name, guint64 max, guint64 *value, GError **error)
{
  const char *text = hv_xml_get (self, name);

  return text == NULL || parse_digits (hv_skip_blanks (text), max, value) ||
         fail_number (self, name, "not a whole number in range", error);
}

gboolean
hv_xml_require_uint (const HvXmlElement *self, const char *name, guint64 max, guint64 *value, GError **error)
{
  return hv_xml_require (self, name, error) != NULL && hv_xml_get_uint (self, name, max, value, error);
}

gboolean
hv_xml_get_int (const HvXmlElement *self, const char *name, gint64 *value, GError **error)
{
  const char *text = hv_xml_get (self, name);
  guint64 magnitude;

  if (text == NULL)
    return TRUE;
  text = hv_skip_blanks (text);
  if (!parse_digits (*text == '-' ? text + 1 : text, G_MAXINT64, &magnitude))
    return fail_number (self, name, "not a whole number in range", error);
  *value = *text == '-' ? -(gint64) magnitude : (gint64) magnitude;
  return TRUE;
}

gboolean
hv_xml_require_double (const HvXmlElement *self, const char *name, double *value, GError **error)
{
  const char *text = hv_xml_require (self, name, error);

  if (text == NULL)
    return FALSE;

  const char *end;
  double number = hv_strtod (text, &end);
  if (end == text || *hv_skip_blanks (end) != '\0')
    return fail_number (self, name, "not a number", error);
  *value = number;
  return TRUE;
}
