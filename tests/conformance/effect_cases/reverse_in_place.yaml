function: reverse_in_place
params: {items: "list[int]"}
cases:
  - {args: [[1, 2, 3]], args_after: {items: [3, 2, 1]}}
  - {args: [[]], args_after: [[]]}
