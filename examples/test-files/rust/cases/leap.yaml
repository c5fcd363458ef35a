reference: leap/reference
cases:
  - tests: leap/tests/years.rs
