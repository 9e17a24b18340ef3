# Both run serially, so that the files of a commit are compared with each other.
- id: mpijob-lint
  name: kubectl mpijob lint
  description: Lint MPIJob, Volcano and Kueue manifests. Builds the plugin on first use.
  entry: tools/pre-commit-hook.sh
  language: script
  types: [text]
  files: &manifests >-
    (?x)
    \.(ya?ml|sh|bash|zsh|ksh|tf|md|markdown|mdx)
      (\.in|[-_.](template|tmpl|tpl|gotmpl|tftpl|j2|jinja2?|envsubst|erb|mustache))?$
    | \.(template|tmpl|tpl|gotmpl|tftpl|j2|jinja2?|envsubst|erb|mustache)$
  require_serial: true
- id: mpijob-lint-system
  name: kubectl mpijob lint
  description: Lint MPIJob, Volcano and Kueue manifests with the installed plugin.
  entry: kubectl-mpijob lint
  language: system
  types: [text]
  files: *manifests
  require_serial: true
