#!/usr/bin/env bash
# Runs mcplumb as the Action's inputs say. They arrive as environment variables, so that none can
# be run as shell code.
set -euo pipefail

case "${INPUT_CHECK:-false}" in
  true) command=check ;;
  false) command=lint ;;
  *) echo "::error title=mcplumb::the input 'check' must be true or false"; exit 2 ;;
esac

args=()
if [ -n "${INPUT_AGAINST:-}" ]; then args+=("--against=$INPUT_AGAINST"); fi
if [ -n "${INPUT_REVISION:-}" ]; then args+=("--revision=$INPUT_REVISION"); fi
if [ -n "${INPUT_PROPOSAL:-}" ]; then args+=("--proposal=$INPUT_PROPOSAL"); fi
if [ "${INPUT_DENY_WARNINGS:-}" = true ]; then args+=(--deny-warnings); fi
args+=(--)
while IFS= read -r path; do
  if [ -n "$path" ]; then args+=("$path"); fi
done <<< "${INPUT_PATHS:-}"

mcplumb="$RUNNER_TEMP/mcplumb/bin/mcplumb"
if [ -n "${INPUT_SARIF_FILE:-}" ]; then
  "$mcplumb" "$command" --format sarif "${args[@]}" > "$INPUT_SARIF_FILE" || true
fi
"$mcplumb" "$command" --format github "${args[@]}"
