/* The C library keeps what is freed for later use. After a large run that is hundreds of megabytes, which
 * others on a login node could use. */
#pragma once

/* Before there are threads. */
void hv_memory_prepare (void);
/* Gives it back to the system soon, once the workers have let go of what they hold. */
void hv_memory_give_back_soon (void);
