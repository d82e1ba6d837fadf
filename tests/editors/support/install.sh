# shellcheck shell=bash
# Installs what is missing. Sourced by the scripts in .ci, and by each `run` under tests.

export MEMLS_TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/memls-tools
mkdir -p "$MEMLS_TOOLS"

# A download may fail once for no fault of ours.
persist() {
  "$@" || "$@" || "$@"
}

# need_debian [APT-OPTION...] PACKAGE...
need_debian() {
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  while [[ $1 == -* ]]; do
    apt+=("$1")
    shift
  done
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  persist "${apt[@]}" update
  persist "${apt[@]}" install -y "${missing[@]}" >/dev/null
}

# need_conda FOLDER SPEC...; the stamp tells a whole install from an interrupted one.
need_conda() {
  local prefix=$MEMLS_TOOLS/$1
  shift
  [[ $(cat "$prefix/.specs" 2>/dev/null) == "$*" ]] && return
  rm -rf "$prefix"
  persist micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
  echo "$*" >"$prefix/.specs"
}

# need_npm FOLDER
need_npm() {
  cmp -s "$1/package-lock.json" "$1/node_modules/.installed" && return
  (cd "$1" && persist npm ci --ignore-scripts --no-audit --no-fund --loglevel=error)
  cp "$1/package-lock.json" "$1/node_modules/.installed"
}
