name: mcplumb
description: Check the MCP messages in fixtures, logs and documents, and annotate the faults
branding:
  icon: check-circle
  color: blue

inputs:
  paths:
    description: Files and folders to check, one on each line
    default: .
  revision:
    description: The revision that judges every message, such as 2025-11-25
    default: ""
  proposal:
    description: A proposal to apply, such as sep-2293
    default: ""
  deny-warnings:
    description: Set to true to fail on warnings too
    default: "false"
  sarif-file:
    description: Where to write a SARIF report, besides the annotations
    default: ""

runs:
  using: composite
  steps:
    - name: Name this version
      id: version
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find . -type f -not -path './.git/*' -not -path './target/*' |
          sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"

    - name: Restore mcplumb
      id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/mcplumb
        key: mcplumb-${{ runner.os }}-${{ runner.arch }}-${{ steps.version.outputs.hash }}

    - name: Build mcplumb
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        rustup toolchain install 1.95 --profile minimal --no-self-update
        cargo +1.95 install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/mcplumb"

    # Inputs arrive as environment variables, so that none can be run as shell code.
    - name: Lint
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        REVISION: ${{ inputs.revision }}
        PROPOSAL: ${{ inputs.proposal }}
        DENY_WARNINGS: ${{ inputs.deny-warnings }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        args=()
        if [ -n "$REVISION" ]; then args+=("--revision=$REVISION"); fi
        if [ -n "$PROPOSAL" ]; then args+=("--proposal=$PROPOSAL"); fi
        if [ "$DENY_WARNINGS" = true ]; then args+=(--deny-warnings); fi
        args+=(--)
        while IFS= read -r path; do
          if [ -n "$path" ]; then args+=("$path"); fi
        done <<< "$PATHS"
        mcplumb="$RUNNER_TEMP/mcplumb/bin/mcplumb"
        if [ -n "$SARIF_FILE" ]; then
          "$mcplumb" lint --format sarif "${args[@]}" > "$SARIF_FILE" || true
        fi
        "$mcplumb" lint --format github "${args[@]}"
