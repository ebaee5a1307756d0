# shellcheck shell=bash disable=SC2034
# Where the rig is unpacked, for the scripts that source this file.
rig_home=${RIG_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/xputrace-test-rig}
