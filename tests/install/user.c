/* A program that is built against the installed header. Its exit status is 0 only under the tracer. */
#include <xputrace.h>

int main(void)
{
	return xputrace_timestamp() == 0;
}
