function: sum_items
args_unchanged: true
cases:
  - {args: [[3, 1, 2]], expected: 6}
