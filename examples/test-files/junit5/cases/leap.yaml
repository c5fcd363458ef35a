reference: leap/reference
cases:
  - tests: leap/LeapTest.java
