actions: enqueue, allocate, reclaim, preempt
configurations: [{name: enqueue, arguments: {overcommit-factor: 1.5}}]
tiers:
- plugins:
  - {name: sla, arguments: {sla-waiting-time: 1h}}
  - {name: capacity, enableHierarchy: true, enableJobEnqueued: true}
  - {name: resourcequota}
  - {name: nodegroup}
