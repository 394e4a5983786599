#include "importers/common/packed.h"

#include "base/error.h"
#include "base/setting.h"
#include "base/units.h"

/* Beyond this much, a stream may expand by the factor at most. Deflate itself reaches 1,030. The most
 * repetitive of the real inputs, the stacks of perf, reach 60, and 270 if all samples are the same. */
#define FREE_BYTES 100e6
#define MAX_EXPANSION 300

gboolean
hv_check_unpacked_size (const char *path, guint64 size, double limit, GError **error)
{
  limit = 1e6 * hv_get_setting ("HPCVIEW_UNPACK_MB", limit / 1e6);
  return (double) size <= limit ||
         hv_fail (error, HV_ERROR_UNSUPPORTED,
                  "%s: unpacks to more than the limit of %s; HPCVIEW_UNPACK_MB sets another", path,
                  hv_format_value (limit, "bytes").text);
}

gboolean
hv_check_inflated_size (const char *path, guint64 size, guint64 n_packed, GError **error)
{
  return hv_check_unpacked_size (path, size, FREE_BYTES + MAX_EXPANSION * (double) n_packed, error);
}
