reference: leap/leap.cpp
support: leap/leap.h
cases:
  - tests: leap/leap_test.cpp
