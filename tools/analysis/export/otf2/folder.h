/* The folder of an OTF2 archive. It takes its name only once it is whole, and replaces only another archive.
 */
#pragma once

#include "tools/analysis/export/export.h"

#define XT_OTF2_ARCHIVE "traces"

/* Makes an empty folder to write into. Returns its path, or NULL after saying why. */
char *xt_otf2_folder_open(const struct xt_destination *to);

/* Keeps the folder if `error` is 0, and frees its path. Returns `error`, or else its own after saying why. */
int xt_otf2_folder_close(const struct xt_destination *to, char *draft, int error);
