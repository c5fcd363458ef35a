function: echo_integer
cases:
  - {args: [0], expected: 0}
  - {args: [-2147483648], expected: -2147483648}
  - {args: [3000000000], expected: 3000000000}
  - {args: [9007199254740993], expected: 9007199254740993}
  - {args: [-9223372036854775808], expected: -9223372036854775808}
  - {args: [2], expected: 2.0}
