function: translate_point
cases:
  - {args: [{x: 1, y: 2}], expected: {x: 2, y: 4}}
  - {args: [{y: 2, x: 1}], expected: [2, 4]}
