--- # c
a: &x {b: [1, 0x1F, 1e3, yes, ~, "\u00e9\n", b:]}
c:
  <<: *x
  d: |+
    text
  ? e
  : !!binary YQ==
---
kind: List
items: [{}]
