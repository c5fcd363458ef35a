function: echo_records
params:
  rows: list[tuple[str, int]]
returns: list[tuple[str, int]]
cases:
  - {args: [[[a, 1], [a, -2]]], expected: [[a, 1], [a, -2]]}
  - {args: [[]], expected: []}
