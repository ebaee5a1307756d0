/* What a program that is built with AddressSanitizer needs in order to be traced. */
#pragma once

/* The shared runtime refuses to start behind a preloaded library, which might take calls from it; the tracer
 * passes each one on. And it misjudges a thread-local block that lies 16 bytes into a page, as a driver's
 * does on a thread of ours, and then crashes in its search for leaks. */
#define XT_ASAN_OPTIONS "verify_asan_link_order=0:intercept_tls_get_addr=0"
