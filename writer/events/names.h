/* What device commands are called in the trace. */
#pragma once

#include "common/handle_map.h"
#include "writer/formats/event.h"
#include "writer/region.h"

/* The text is terminated, and lasts as long as the cache and the region. */
struct xt_text xt_work_name(struct xt_handle_map *cache, struct xt_region *region,
			    const struct xt_work *work);

/* Such as "HtoD". */
struct xt_text xt_transfer_direction(const struct xt_transfer *transfer);
