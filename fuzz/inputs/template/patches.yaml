patches:
- target: {kind: MPIJob}
  patch: |
    - {op: add, path: /spec/a/0, value: $E}
- patch: "kind: MPIJob\napiVersion: kubeflow.org/v1\nspec: {$patch: replace}"
