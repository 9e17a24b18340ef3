# a
{% macro m() %}
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: __NAME__
spec:
  slotPerWorker: $N
  mpiReplicaSpecs:
    Launcher:
      template:
        spec:
          containers:
          - {name: a, image: "${IMAGE}", command: [mpirun, -np, "4", a], args: $L}
{% endmacro %}
{% for a in b %}{# c #}
---
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: <%= a %>
spec:
  slotPerWorker: $N
  mpiReplicaSpecs:
    Launcher:
      template:
        spec:
          containers:
          - {name: a, image: "${IMAGE}", command: [mpirun, -np, "4", a], args: $L}
  {% include 'a' %}
%{ if a }  {{ k }}: 1
%{ endif }
{% endfor %}
