function: echo_set_map
params:
  groups: dict[str, set[int]]
returns: dict[str, set[int]]
cases:
  - {args: [{b: [3, 1, 2], __proto__: []}], expected: {__proto__: [], b: [1, 2, 3]}}
  - {args: [{}], expected: {}}
