title: Count and mean
description: |
  Standard input holds whole numbers, separated by white space. Print how many there are and their mean, to at least
  two decimal places:

      count: 3
      mean: 2.33

  If there are none, print `no numbers` and exit with status 1.
program: true
tolerance: 0.01

reference: mean/reference.py
mistakes:
  - solution: mean/whole_division.py
    hint: Dividing one integer by another can drop the fraction.

cases:
  - name: one line
    stdin: "1 2 4\n"
    stdout: |
      count: 3
      mean: 2.33
  - name: several lines
    stdin: "10\n-4 3\n\n7\n"
    stdout: |
      count: 4
      mean: 4
  - name: no numbers
    stdin: ""
    stdout: no numbers
    exit_code: 1
  - name: random numbers
    generate: mean/generate.py
    count: 5
    points: 2
    hidden: true
