title: A generic queue
class: LinkedFifo
support: fifo/Fifo.java
reference: fifo/reference
cases:
  - name: implements the interface
    require: {extends: [Fifo]}
  - tests: fifo/FifoTest.java
  - tests: fifo/RunningTimeTest.java
    time_limit: 1
