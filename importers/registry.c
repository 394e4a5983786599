#include "importers/registry.h"

/* One line for each format: X (NAME), where its folder defines `const HvImporter NAME`. */
/* clang-format off */
#define FOR_EACH_IMPORTER(X) \
  X (hv_otf2_importer) \
  X (hv_hpctoolkit_importer) \
  X (hv_hpcrun_importer) \
  X (hv_cube_importer) \
  X (hv_perf_script_importer) \
  X (hv_perf_data_importer) \
  X (hv_perf_recording_importer) \
  X (hv_chrome_importer) \
  X (hv_folded_importer) \
  X (hv_tau_importer) \
  X (hv_tau_merged_importer) \
  X (hv_tau_packed_importer) \
  X (hv_callgrind_importer) \
  X (hv_hpm_importer) \
  X (hv_stat_importer) \
  /* end of the list */
/* clang-format on */

#define DECLARE(name) extern const HvImporter name;
#define ADDRESS(name) &name,

FOR_EACH_IMPORTER (DECLARE)

const HvImporter *const *
hv_get_importers (void)
{
  static const HvImporter *const importers[] = {FOR_EACH_IMPORTER (ADDRESS) NULL};

  return importers;
}
