reference: leap/leap.py
cases:
  - tests: leap/test_leap.py
    weights: {test_century: 2}
