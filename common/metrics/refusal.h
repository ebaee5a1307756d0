/* The kernel's refusals to open a stream of stall samples, which Intel's driver does not pass on.
 *
 * Once its metrics are on, the driver opens such a stream on each device to see if it can: as it starts, or
 * in later releases when it first lists the groups. If another process has the stream, it repeats the ioctl
 * until that process lets go. If the user may not count, it silently leaves the group out. No setting changes
 * either, so the driver's import of ioctl is pointed at a function of ours, which passes all else through. */
#pragma once

/* The drivers that the loader tries, with commas between them. */
const char *xt_driver_names(void);

/* Before Level Zero is initialised: loads the drivers, which from then on wait only briefly for a busy
 * stream. */
void xt_refusals_watch(void);

/* EACCES or EBUSY, whichever a driver in this process was last refused a stream with; 0 if none was. */
int xt_last_refusal(void);
