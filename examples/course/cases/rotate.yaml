title: Rotate in place
description: Move the first item of the list to its end, changing the list itself.
function: rotate
params: {items: "list[int]"}
cases:
  - name: three items
    args: [[1, 2, 3]]
    args_after: {items: [2, 3, 1]}
  - name: no items
    args: [[]]
    args_after: {items: []}
