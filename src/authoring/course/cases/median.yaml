# yaml-language-server: $schema=kata.schema.json
title: The median
description: |
  Return the middle one of the numbers, taken in order of size. Of an even count, return the mean of the two in the
  middle. An empty list is an error.
function: median
params:
  numbers: list[float]
returns: float

# `kata check` proves that the reference passes, and that the cases catch each mistake.
reference: median/reference.py
mistakes:
  - solution: median/unsorted.py
    hint: Sort the numbers before you take the middle one.

cases:
  - name: an odd count
    args: [[1, 2, 9]]
    expected: 2
  - name: an even count
    args: [[1, 2, 3, 10]]
    expected: 2.5
  - name: out of order
    args: [[9, 1, 2]]
    expected: 2
  - name: no numbers
    args: [[]]
    raises: true
  - name: random lists
    generate: median/generate.py
    count: 50
    points: 2
    hidden: true
