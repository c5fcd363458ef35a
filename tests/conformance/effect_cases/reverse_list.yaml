function: reverse_list
params: {head: "linked_list[int]"}
returns: linked_list[int]
cases:
  - {args: [[1, 2, 3]], expected: [3, 2, 1]}
  - {args: [[]], expected: []}
