reference: leap/leap.mjs
cases:
  - tests: leap/leap.test.mjs
