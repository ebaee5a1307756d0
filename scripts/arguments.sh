# shellcheck shell=bash disable=SC2034
# Reads the sourcing script's arguments, [BUILD_DIR] [OPTION...], into $build and ${options[@]}, and sets $root to the
# top of the repository. --help prints the comment that opens that script.

if [[ ${1:-} == --help || ${1:-} == -h ]]; then
    sed -n '2,/^[^#]/s/^# //p' "$0"
    exit
fi
root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$root/${default_build:-build}
options=("$@")
if [[ $# -gt 0 && $1 != -* ]]; then
    build=$(realpath -m "$1")
    options=("${@:2}")
fi
