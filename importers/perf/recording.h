/* What `hpcview record` leaves for each rank: the text of `perf script`, compressed, between comments of
 * ours. It is a hundredth of the size of perf.data with stacks, and opens where there is no perf. */
#pragma once

#define HV_RECORDING_PREFIX "rank-"
#define HV_RECORDING_SUFFIX ".perf.gz"

/* The first line; then "RANK of COUNT". */
#define HV_RECORDING_RANK "# hpcview recording of rank : "
/* What makes its times nanoseconds since 1970. */
#define HV_RECORDING_CLOCK "# hpcview clock offset : "
#define HV_RECORDING_COMMAND "# hpcview command : "
/* Then "ID PATH". */
#define HV_RECORDING_BUILD_ID "# hpcview build id : "
