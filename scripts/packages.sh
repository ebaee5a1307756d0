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

# unpack_unstable_package PACKAGE FOLDER: unpacks a package of Debian unstable, leaving apt's own state alone.
unpack_unstable_package() (
    package=$1 folder=$2
    [[ $(debian_archive) ]] || as_root apt-get -qq update
    archive=$(debian_archive)
    [[ $archive ]] || { echo "${0##*/}: apt knows no Debian archive to take $package from" >&2; exit 1; }

    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch" || exit
    mkdir -p lists/partial
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $archive sid main" >sid.list
    apt=(apt-get -qq -oDir::Etc::SourceList="$scratch/sid.list" -oDir::Etc::SourceParts=/nonexistent
        -oDir::State::Lists="$scratch/lists" -oDir::Cache::pkgcache= -oDir::Cache::srcpkgcache=
        -oAcquire::Languages=none -oAPT::Sandbox::User="$(id -un)")
    "${apt[@]}" update
    "${apt[@]}" download "$package"
    dpkg-deb -x "$package"_*.deb unpacked
    rm -rf "$folder"
    mv unpacked "$folder"
)
