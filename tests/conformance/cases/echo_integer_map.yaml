function: echo_integer_map
cases:
  - {args: [{2: two, -1: minus one}], expected: {-1: minus one, 2: two}}
