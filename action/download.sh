#!/usr/bin/env bash
# Installs the binary of the release that the Action's ref names. If there is none, it writes
# `cache-key` to the step's outputs, and the later steps build the Action's source instead.
set -euo pipefail

sha256() {
  if command -v sha256sum > /dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# A branch or a commit may differ from the release whose version number it has.
has_release() {
  local version
  version=$(sed -n 's/^version = "\(.*\)".*/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
  [ -n "$target" ] && [ "${ACTION_REF:-}" = "v$version" ]
}

download() {
  curl --fail --silent --show-error --location --retry 3 --output "$RUNNER_TEMP/$1" \
    "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF/$1"
}

case "$RUNNER_OS-$RUNNER_ARCH" in
  Linux-X64) target=x86_64-unknown-linux-gnu ;;
  Linux-ARM64) target=aarch64-unknown-linux-gnu ;;
  macOS-X64) target=x86_64-apple-darwin ;;
  macOS-ARM64) target=aarch64-apple-darwin ;;
  Windows-X64) target=x86_64-pc-windows-msvc ;;
  *) target= ;;
esac
archive="mcplumb-$target.tar.gz"

if has_release && download "$archive"; then
  download SHA256SUMS
  cd "$RUNNER_TEMP"
  if ! grep --quiet --line-regexp --fixed-strings "$(sha256 < "$archive")  $archive" SHA256SUMS; then
    echo "::error title=mcplumb::$archive does not match its checksum in SHA256SUMS"
    exit 2
  fi
  mkdir -p mcplumb/bin
  tar -xzf "$archive" -C mcplumb/bin
else
  cd "$GITHUB_ACTION_PATH"
  hash=$(find . \( -name .git -o -name target \) -prune -o -type f -print0 |
    LC_ALL=C sort -z | xargs -0 tail -n +1 | sha256)
  echo "cache-key=mcplumb-$RUNNER_OS-$RUNNER_ARCH-$hash" >> "$GITHUB_OUTPUT"
fi
