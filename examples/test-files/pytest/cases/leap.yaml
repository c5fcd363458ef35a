reference: leap/leap.py
support: leap/conftest.py
cases:
  - tests: leap/test_leap.py
