reference: leap/leap.c
support: leap/leap.h
cases:
  - tests: leap/common_year.c
  - tests: leap/century.c
  - tests: leap/leap_year.c
