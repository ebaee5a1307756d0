#include "interpose/mpi/library.h"

#include <dlfcn.h>

#include "collector/core/libraries.h"
#include "collector/core/session.h"
#include "collector/mpi/abi.h"
#include "common/launcher.h"
#include "common/message.h"

atomic_bool xt_mpi_is_traced, xt_mpi_is_global;

void xt_mpi_say_unknown(const void *function)
{
	Dl_info place = {.dli_fname = "?"};

	dladdr(function, &place);
	if (!xt_settings.records_mpi)
		return;
	xt_warn("the MPI calls that go to %s are not recorded: it is not the process's MPICH, Intel MPI, "
		"Cray MPICH "
		"or Open MPI; --mpi=off silences this",
		place.dli_fname);
	xt_launcher_tell(XT_NOTICE_EXPLAINED, "unknown MPI");
}

/* No lock is held around the dynamic linker. A thread that comes second before MPI_Init goes by untraced. */
void xt_mpi_start(void)
{
	static atomic_bool has_started;

	if (atomic_exchange(&has_started, true))
		return;

	void *global = xt_next_dlsym()(RTLD_NEXT, "MPI_Init");

	xt_session_prepare();
	xt_mpi_is_global = global;
	xt_mpi_is_traced = xt_settings.records_mpi && xt_mpi_recognise();
	if (!xt_mpi_is_traced)
		xt_mpi_say_unknown(global ?: xt_library_symbol(XT_API_MPI, "MPI_Init"));
	dlerror();
}

uintptr_t xt_mpi_answer_missing(enum xt_function_id function)
{
	enum { OTHER_ERROR_OF_MPICH = 15, OTHER_ERROR_OF_OPEN_MPI = 16 };

	xt_warn("the program called %s, which no library of its own has", xt_function_name(function));
	return xt_mpi.is_open_mpi ? OTHER_ERROR_OF_OPEN_MPI : OTHER_ERROR_OF_MPICH;
}
