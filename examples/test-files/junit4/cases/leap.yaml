reference: leap/Leap.java
cases:
  - tests: leap/LeapTest.java
