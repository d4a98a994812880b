# shellcheck shell=bash
# Says what the other scripts need, and installs what is missing. They source it from the repository's root.

# Checkouts share this folder, as they share ccache's.
EVENKEEL_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/evenkeel
export PATH="$PATH:$EVENKEEL_CACHE/conda/bin:$EVENKEEL_CACHE/debian/usr/bin:$EVENKEEL_CACHE/debian/usr/sbin:/usr/sbin"
export PYTHONDONTWRITEBYTECODE=1
# Otherwise builds with debug information share nothing between checkouts.
export CCACHE_NOHASHDIR=1
# A test that mostly waits takes one of ctest's slots, and one that computes takes two. See tests/CMakeLists.txt.
export TEST_SLOTS=$((2 * $(nproc)))

BUILD_PACKAGES=(g++ cmake ninja-build ccache pkg-config libcli11-dev libfmt-dev libsimdjson-dev libyaml-dev
  nlohmann-json3-dev zlib1g-dev libcurl4-openssl-dev libssl-dev libsqlite3-dev libcctz-dev tzdata libmicrohttpd-dev
  prometheus-cpp-dev libsystemd-dev libpugixml-dev libinih-dev libcsv-dev libre2-dev libjs-chart.js libgtest-dev
  libgmock-dev python3)
TEST_PACKAGES=(coinor-cbc python3-yaml python3-jsonschema openssl chromium git dpkg-dev faketime fish zsh mandoc time
  slurmctld slurmd slurm-client munge iproute2 ipmitool libopenipmi0 libpopt0 python3-pexpect python3-pycurl
  libjemalloc2 chromium-driver python3-selenium)
command -v systemd-analyze >/dev/null || TEST_PACKAGES+=(systemd)
LINT_PACKAGES=(clang-format-19 clang-22 clang-tidy-22 shellcheck mypy)

# Each entry is PROGRAM:PACKAGE.
TEST_SERVERS=(etcd:etcd-server prometheus:prometheus ipmi_sim:openipmi fence_ipmilan:fence-agents
  sge_qmaster:gridengine-master sge_execd:gridengine-exec qconf:gridengine-client qconf:gridengine-common)
TEST_PROGRAMS=(kube-apiserver:kubernetes-server=1.34 kubectl:kubernetes-client=1.34 helm:kubernetes-helm
  kubectl-krew:kubectl-krew nomad:nomad=1.11)
LINT_PROGRAMS=(ruff:ruff npm:nodejs=22)
# Chart.js is here only for its types. Its version is that of src/daemon/web/assets.cmake.
LINT_MODULES=(typescript@5.9.3 eslint@9.39.1 @eslint/js@9.39.1 globals@16.5.0 chart.js@3.9.1)
# As kubeVersion in deploy/Chart.yaml.
export OLDEST_KUBERNETES=1.30

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

update_package_lists_once() {
  [[ -n ${EVENKEEL_LISTS_UPDATED:-} ]] || as_root apt-get update -qq
  export EVENKEEL_LISTS_UPDATED=1
}

# missing_packages PROGRAM:PACKAGE... prints the package of each program that is not on the PATH.
missing_packages() {
  local entry
  for entry in "$@"; do
    command -v "${entry%%:*}" >/dev/null || echo "${entry#*:}"
  done
}

# need_packages PACKAGE... installs the Debian packages that are missing.
need_packages() {
  local missing=() package installed
  installed=$(dpkg-query -W -f='${Package}:${db:Status-Status}\n' "$@" 2>/dev/null) || true
  for package in "$@"; do
    grep -qxF "$package:installed" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so nothing is installed. The build needs what Debian calls: ${missing[*]}" >&2
    return 0
  fi
  echo "Installing from Debian: ${missing[*]}" >&2
  update_package_lists_once
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# need_servers PROGRAM:PACKAGE... unpacks Debian packages into the cache. Installing them would start services.
need_servers() {
  local missing
  mapfile -t missing < <(missing_packages "$@")
  if ((${#missing[@]} == 0)) || ! command -v apt-get >/dev/null; then return 0; fi
  echo "Unpacking from Debian into $EVENKEEL_CACHE: ${missing[*]}" >&2
  update_package_lists_once
  mkdir -p "$EVENKEEL_CACHE/debian"
  (
    cd "$EVENKEEL_CACHE/debian" || exit
    apt-get download -qq -o APT::Sandbox::User=root "${missing[@]}"
    for archive in *.deb; do
      dpkg-deb -x "$archive" .
      rm "$archive"
    done
  )
}

# need_programs PROGRAM:PACKAGE... installs from conda-forge into the cache. Without micromamba it only says what is
# skipped, unless CI is set.
need_programs() {
  local missing action=create
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  if ! command -v micromamba >/dev/null; then
    if [[ -n ${CI:-} ]]; then
      echo "CI skips nothing, and needs these from conda-forge: ${missing[*]}. Install micromamba." >&2
      exit 1
    fi
    echo "SKIPPED: everything that needs these from conda-forge: ${missing[*]}. Install micromamba to run it." >&2
    return 0
  fi
  echo "Installing from conda-forge into $EVENKEEL_CACHE: ${missing[*]}" >&2
  [[ ! -d $EVENKEEL_CACHE/conda/conda-meta ]] || action=install
  micromamba "$action" -y -q -p "$EVENKEEL_CACHE/conda" --override-channels -c conda-forge "${missing[@]}"
}

# need_modules MODULE@VERSION... installs from npm into the cache, unless the same ones are there.
need_modules() {
  local list=$EVENKEEL_CACHE/npm/installed
  if ! command -v npm >/dev/null || [[ -f $list && $(<"$list") == "$*" ]]; then return 0; fi
  echo "Installing from npm into $EVENKEEL_CACHE: $*" >&2
  npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$EVENKEEL_CACHE/npm" "$@"
  echo "$*" >"$list"
}

# need_kubernetes VERSION installs that release's control plane and kubectl from conda-forge, and puts them first on
# the PATH.
need_kubernetes() {
  local folder=$EVENKEEL_CACHE/kubernetes-$1
  [[ -x $folder/bin/kube-apiserver ]] ||
    micromamba create -y -q -p "$folder" --override-channels -c conda-forge "kubernetes-server=$1" "kubernetes-client=$1"
  PATH=$folder/bin:$PATH
}

# need JOB... installs what these jobs need, with one call of each installer. The jobs are build, test and lint, and the
# last two include the first.
need() {
  local packages=("${BUILD_PACKAGES[@]}") servers=() programs=() modules=() job
  for job in "$@"; do
    case $job in
      test) packages+=("${TEST_PACKAGES[@]}") servers+=("${TEST_SERVERS[@]}") programs+=("${TEST_PROGRAMS[@]}") ;;
      lint) packages+=("${LINT_PACKAGES[@]}") programs+=("${LINT_PROGRAMS[@]}") modules+=("${LINT_MODULES[@]}") ;;
    esac
  done
  need_packages "${packages[@]}"
  need_servers "${servers[@]}"
  need_programs "${programs[@]}"
  ((${#modules[@]} == 0)) || need_modules "${modules[@]}"
}
