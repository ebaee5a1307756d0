/* The numbers of docs/trace-format.md that its writers and its readers share. */
#pragma once

enum {
	XT_FORMAT_VERSION = 1,
	XT_PAUSE_TRACK = 1 << 22, /* the first number that Linux gives to no process or thread */
	XT_FIRST_SYNTHETIC_ID,
	XT_FIRST_DEVICE_ORDER = 5000000,
};

/* Polls that are closer together than this are a wait. Between others the program does work of its own. */
enum { XT_SPIN_GAP_NS = 10000 };

/* The slices of the track of pauses. The last two have no length. */
#define XT_PAUSE_NAME "xputrace: paused"
#define XT_PAUSING_NAME "xputrace: pausing"
#define XT_BEGINNING_NAME "xputrace: recording begins"

/* The one note that tells of no fault. */
#define XT_SERIALISED_NOTE                                                                                   \
	"some kernels on an out-of-order list cannot overlap the command before them, which took a barrier " \
	"to time; they are marked `serialised`, and events with timestamps would need no barrier"
