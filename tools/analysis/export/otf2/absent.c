/* Built in place of the others where there is no libotf2. */
#include <errno.h>

#include "common/message.h"
#include "tools/analysis/export/export.h"

int xt_export_otf2(const struct xt_plan *plan, const struct xt_destination *to,
		   struct xt_merge_result *result)
{
	(void)plan, (void)to, (void)result;
	xt_say("this xputrace was built without libotf2; install version 3 of it (libotf2-trace-dev on "
	       "Debian) and build again");
	return -ENOTSUP;
}
