title: Sum of digits
description: Return the sum of the decimal digits of n, by recursion.
function: digit_sum
params: {n: int}
returns: int
cases:
  - {name: one digit, args: [7], expected: 7}
  - {name: with a zero, args: [905], expected: 14}
  - name: recursive
    require: {constructs: [recursion]}
    forbid: {constructs: [loop, comprehension]}
    required: true
