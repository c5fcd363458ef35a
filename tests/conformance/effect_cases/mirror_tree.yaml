function: mirror_tree
params: {root: "tree[int]"}
returns: tree[int]
cases:
  - {args: [[1, 2, null, 3]], expected: [1, null, 2, null, 3]}
  - {args: [[]], expected: []}
