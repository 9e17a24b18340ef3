{{- $a := 1 }}
{{- if .a }}
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: {{ include "a" . | quote }}
spec:
  slotPerWorker: $N
  mpiReplicaSpecs:
    Launcher:
      template:
        spec:
          containers:
          - {name: a, image: "${IMAGE}", command: [mpirun, -np, "4", a], args: $L}
    Worker:
      {{- if .b }}
      replicas: 1
      {{- else if .c }}
      replicas: {{ .N }}
      {{- end }}
      template:
        spec:
          containers:
          - name: a
            resources: {{- toYaml .r | nindent 14 }}
            volumeMounts: [{name: v, mountPath: /v}]
            args:
            - |
              a {{ range .x }}
              b {{ end }}
            {{- toYaml .args | nindent 12 }}
{{- end }}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: default}
spec: {capability: {cpu: ${CPU}}}
