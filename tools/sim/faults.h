/* The faults that XPUTRACE_SIM_FAULTS asks for. docs/simulator.md gives the syntax. */
#pragma once

#include "core.h"

/* Returns false, after saying what is wrong, if an item is bad. */
bool sim_faults_parse(const char *text);

/* Counts a call, and returns the result it must fail with, or success. */
ze_result_t sim_fault_of_call(const char *function);

bool sim_fault_of_calls_exists(void);

/* Counts a kernel, copy or fill that is about to finish. True if the devices are lost instead. */
bool sim_fault_loses_device(void);

/* Counts a write of timestamps to an event, and spoils its packets if its turn has come. */
void sim_fault_spoil_stamps(ze_kernel_timestamp_result_t *packets, uint32_t count);

/* Counts a query that ends. True if the hardware is to have lost one of its reports. */
bool sim_fault_loses_report(void);

/* Takes bytes from the memory budget, and gives them back. False if they are not there. */
bool sim_fault_take_memory(size_t bytes);
void sim_fault_return_memory(size_t bytes);

/* Whether the machine is to lack the metrics libraries. */
bool sim_fault_metrics_missing(void);
