# shellcheck shell=bash
# Sourced by the other scripts, from the repository's root.

export PATH="$PATH:$PWD/.tools/conda/bin:$PWD/.tools/debian/usr/bin:$PWD/.tools/debian/usr/sbin:/usr/sbin"
export PYTHONDONTWRITEBYTECODE=1
# Otherwise builds with debug information share nothing between checkouts.
export CCACHE_NOHASHDIR=1

# Installs the Debian packages that are missing.
need_packages() {
  local missing=() package as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so nothing is installed. The build needs what Debian calls: ${missing[*]}" >&2
    return 0
  fi
  echo "Installing from Debian: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

need_build_packages() {
  need_packages g++ cmake ninja-build ccache pkg-config libcli11-dev libfmt-dev libsimdjson-dev libyaml-dev \
    nlohmann-json3-dev zlib1g-dev libcurl4-openssl-dev libssl-dev libsqlite3-dev libcctz-dev tzdata \
    libmicrohttpd-dev prometheus-cpp-dev libgtest-dev libgmock-dev python3
}

# need_server PROGRAM PACKAGE unpacks a Debian package into .tools. Installing it would start a service.
need_server() {
  local as_root=()
  if command -v "$1" >/dev/null || ! command -v apt-get >/dev/null; then return 0; fi
  echo "Unpacking from Debian into .tools: $2" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  mkdir -p .tools/debian
  (cd .tools/debian && apt-get download -qq -o APT::Sandbox::User=root "$2" && dpkg-deb -x "$2"_*.deb . && rm "$2"_*.deb)
}

# need_program PROGRAM PACKAGE installs into .tools from conda-forge. Returns 1 if the caller must skip.
need_program() {
  command -v "$1" >/dev/null && return 0
  if ! command -v micromamba >/dev/null; then
    if [[ -n ${CI:-} ]]; then
      echo "$1 comes from conda-forge, and micromamba is missing. CI skips nothing: install micromamba." >&2
      exit 1
    fi
    echo "SKIPPED: everything that needs $1. It comes from conda-forge: install micromamba to run it." >&2
    return 1
  fi
  echo "Installing from conda-forge into .tools: $2" >&2
  local action=create
  [[ ! -d .tools/conda/conda-meta ]] || action=install
  micromamba "$action" -y -q -p "$PWD/.tools/conda" --override-channels -c conda-forge "$2" || exit 1
}
