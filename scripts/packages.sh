# shellcheck shell=bash
# Installing Debian packages, for the scripts that source this file.

has_apt() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "${0##*/}: there is no sudo; run this as root, then try again: $*" >&2
        return 1
    fi
}

# Installs those of the named packages that are missing.
install_packages() {
    local package missing=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    as_root apt-get -qq update
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
}

# Prints the address of the Debian archive that this machine uses, or nothing if apt has no index of one.
debian_archive() {
    # shellcheck disable=SC2016 # The variable is apt's.
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sort -u | sed -n 1p
}

# unpack_packages RELEASE FOLDER PACKAGE...: unpacks packages of a Debian release, leaving apt's own state alone.
unpack_packages() (
    release=$1 folder=$(realpath -m "$2")
    shift 2
    [[ $(debian_archive) ]] || as_root apt-get -qq update
    archive=$(debian_archive)
    [[ $archive ]] || { echo "${0##*/}: apt knows no Debian archive to take $1 from" >&2; exit 1; }

    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch" || exit
    mkdir -p lists/partial
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $archive $release main" >sources.list
    apt=(apt-get -qq -oDir::Etc::SourceList="$scratch/sources.list" -oDir::Etc::SourceParts=/nonexistent
        -oDir::State::Lists="$scratch/lists" -oDir::Cache::pkgcache= -oDir::Cache::srcpkgcache=
        -oAcquire::Languages=none -oAPT::Sandbox::User="$(id -un)")
    "${apt[@]}" update
    "${apt[@]}" download "$@"
    for package in *.deb; do dpkg-deb -x "$package" "$folder.partial"; done
    mv "$folder.partial" "$folder"
)
