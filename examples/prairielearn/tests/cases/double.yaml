function: double
cases:
  - {name: zero, args: [0], expected: 0}
  - {name: positive, args: [3], expected: 6}
  - {name: negative, args: [-40], expected: -80, hidden: true}
