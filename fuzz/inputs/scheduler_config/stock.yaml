actions: "enqueue, allocate, backfill"
tiers:
- plugins:
  - name: priority
  - name: gang
    enablePreemptable: false
- plugins:
  - name: overcommit
    arguments: {overcommit-factor: 1.2}
  - name: predicates
  - name: proportion
