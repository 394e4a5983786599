/* A bundle is the files of a run in one: each after a line "==> PATH <==", as head(1) prints them.
 *
 * So that sizes and checksums do not stop a change on its way to the decoders, the path "FILE|MEMBER" adds a
 * member to the tar file FILE, and every tar header in a file gets the right checksum. */
#pragma once

#include <glib.h>

void fuzz_write_bundle (const guint8 *data, gsize size, const char *folder);
