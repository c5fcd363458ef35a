title: Remove duplicates
description: Return the sorted linked list with each value once.
function: remove_duplicates
params: {head: "linked_list[int]"}
returns: linked_list[int]
cases:
  - name: a pair
    args: [[1, 1, 2]]
    expected: [1, 2]
  - name: a longer run
    args: [[1, 2, 2, 2]]
    expected: [1, 2]
  - name: empty
    args: [[]]
    expected: []
