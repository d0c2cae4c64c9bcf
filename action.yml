name: mcplumb
description: Check an MCP server and the messages in its fixtures, logs and documents
branding:
  icon: check-circle
  color: blue

inputs:
  check:
    description: Set to true to also probe the server in mcplumb.toml and compare it with its snapshot
    default: "false"
  against:
    description: With check, a git ref whose snapshot the server must not break, such as the last release
    default: ""
  paths:
    description: Files and folders to lint, one on each line
    default: .
  revision:
    description: The revision to check every message against, such as 2025-11-25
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
    - name: Download mcplumb
      id: download
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/action/download.sh"

    - name: Restore an earlier build
      id: restore
      if: steps.download.outputs.cache-key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/mcplumb
        key: ${{ steps.download.outputs.cache-key }}

    - name: Build mcplumb
      id: build
      if: steps.download.outputs.cache-key != '' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: |
        rustup toolchain install 1.95 --profile minimal --no-self-update
        cargo +1.95 install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/mcplumb"

    # This is a step of its own because actions/cache saves only if the whole job succeeds.
    - name: Save the build
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/mcplumb
        key: ${{ steps.download.outputs.cache-key }}

    - name: Run mcplumb
      shell: bash
      env:
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_REVISION: ${{ inputs.revision }}
        INPUT_PROPOSAL: ${{ inputs.proposal }}
        INPUT_DENY_WARNINGS: ${{ inputs.deny-warnings }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"
