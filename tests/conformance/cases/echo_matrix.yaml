function: echo_matrix
cases:
  - {args: [[[1, 2], [], [3]]], expected: [[1, 2], [], [3]]}
  - {args: [[[1, 2], [3]]], expected: [[3], [1, 2]], unordered: true}
