defines: [sum_items, reverse_in_place]
cases:
  - steps:
      - xs = [1, 2, 4]
      - reverse_in_place(xs)
      - {run: xs, expected: [4, 2, 1]}
      - {run: sum_items(xs), expected: 7}
