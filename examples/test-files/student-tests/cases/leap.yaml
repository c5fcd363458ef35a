reference: leap/leap.py
mistakes:
  - {solution: leap/every_century.py, hint: No test has a century that is a common year.}
  - {solution: leap/every_year.py}
cases:
  - student_tests: test_leap.py
