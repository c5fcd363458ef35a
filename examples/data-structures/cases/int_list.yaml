title: A list with the rule of three
class: IntList
languages: cpp
reference: int_list/reference
setup: [a = IntList(), a.push(1), a.push(2)]
cases:
  - name: push and get
    steps: [a.get(1) == 2, a.size() == 2]
  - name: copy constructor
    steps: [b = IntList(a), "b.set(0, 7)", a.get(0) == 1, b.get(0) == 7]
  - name: copy assignment
    steps: [b = IntList(), b.push(9), b = a, "b.set(0, 7)", a.get(0) == 1, b.size() == 2]
  - name: memory
    memory_safe: true
