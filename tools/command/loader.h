/* Level Zero for the command. The loader is opened on demand, so that the command starts on a machine without
 * one. */
#pragma once

#include "common/devices.h"

/* Initialises nothing. If it fails, dlerror says why. */
bool xt_loader_open(void);

void *xt_loader_look_up(const char *name);

/* Initialises Level Zero in this process and lists its GPUs. Says why if that fails, and returns -ENODEV. */
int xt_loader_list_devices(struct xt_devices *devices);
