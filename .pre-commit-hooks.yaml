# Most commits hold no MCP message, hence --allow-empty. mcplumb uses all cores by itself.
- id: mcplumb
  name: mcplumb lint
  description: Check the MCP messages in fixtures, logs and documents
  entry: mcplumb lint --allow-empty
  language: rust
  require_serial: true
  files: &files '(?i)\.(json[cl5]?|ndjson|ya?ml|mdx?|markdown|log|txt|har|http|rest|sse|snap|golden|txtar)$'

- id: mcplumb-fix
  name: mcplumb lint --fix
  description: Apply the safe fixes to MCP messages, and report what remains
  entry: mcplumb lint --allow-empty --fix
  language: rust
  require_serial: true
  files: *files

# Any file may change what the server offers, so this one runs on every commit.
- id: mcplumb-check
  name: mcplumb check
  description: Lint the files, probe the configured server, and compare it with its snapshot
  entry: mcplumb check
  language: rust
  pass_filenames: false
  always_run: true
