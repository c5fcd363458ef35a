function: checked_half
cases:
  - {args: [4], expected: 2}
  - {args: [3], raises: true}
  - {args: [5], error_message: odd}
  - args: [7]
    raises: {python: ValueError, javascript: RangeError}
