# shellcheck shell=bash
# Lets cargo build for Windows on Debian, and run what it built under Wine. Sourced by tests/windows/run.

WINDOWS_TARGET=x86_64-pc-windows-gnu
# Debian's `wine` is a script around this, which asks for 32-bit packages that are not needed.
WINE=/usr/lib/wine/wine64

# need_standard_library SYSROOT: builds Rust's standard library for Windows from source, as rustup may be out of reach.
need_standard_library() {
  local sysroot=$1 version library build libraries object
  [[ $(cat "$sysroot/.rustc" 2>/dev/null) == "$(rustc --version)" ]] && return
  version=$(rustc --version | cut -d ' ' -f 2)
  need_conda rust-src "rust-src=$version"
  library=$MEMLS_TOOLS/rust-src/lib/rustlib/src/rust/library
  build=$sysroot/build
  libraries=$sysroot/lib/rustlib/$WINDOWS_TARGET/lib
  rm -rf "$sysroot"
  mkdir -p "$libraries"

  # The standard library uses unstable features, which RUSTC_BOOTSTRAP allows. memls itself is built without it.
  RUSTC_BOOTSTRAP=1 RUSTFLAGS='-Z force-unstable-if-unmarked --cap-lints allow' \
    CARGO_PROFILE_RELEASE_OPT_LEVEL=1 CARGO_PROFILE_RELEASE_DEBUG=false \
    cargo build --quiet --locked --release --manifest-path "$library/sysroot/Cargo.toml" \
    --features backtrace,panic-unwind --target "$WINDOWS_TARGET" --target-dir "$build"
  cp "$build/$WINDOWS_TARGET"/release/deps/*.{rlib,rmeta} "$libraries"
  # Every program for this target is linked between these two objects, which cargo does not build.
  for object in rsbegin rsend; do
    RUSTC_BOOTSTRAP=1 rustc --cap-lints allow --target "$WINDOWS_TARGET" --emit obj \
      -o "$libraries/$object.o" "$library/rtstartup/$object.rs"
  done
  rm -rf "$build"
  rustc --version >"$sysroot/.rustc"
}

# need_wine_prefix FOLDER: makes the `C:` drive and the registry that Wine runs programs in.
need_wine_prefix() {
  local shim=$1/drive_c/windows/system32/bcryptprimitives.dll
  [[ -f $shim ]] && return
  WINEPREFIX=$1 "$WINE" wineboot --init
  x86_64-w64-mingw32-gcc -shared -o "$shim" "$(dirname "${BASH_SOURCE[0]}")/bcryptprimitives.c"
}
