class: Stack
cases:
  - name: last in first out
    steps:
      - s = Stack(2)
      - s.push(7)
      - s.push(8)
      - {run: s.pop(), expected: 8}
      - {run: s.pop(), expected: 7}
  - name: length
    steps:
      - s = Stack(2)
      - s.push(7)
      - {run: len(s), expected: 1}
  - name: error and recovery
    steps:
      - s = Stack(1)
      - {run: s.pop(), raises: true, error_message: empty}
      - s.push(1)
      - {run: s.pop(), expected: 1}
  - name: attribute and getter
    steps:
      - s = Stack(3)
      - {run: s.capacity, expected: 3}
      - {run: s.is_empty(), expected: true}
      - s.capacity = 5
      - {run: s.capacity, expected: 5}
  - name: text
    steps:
      - s = Stack(2)
      - s.push(7)
      - {run: str(s), expected: Stack of 1}
  - name: equality and an object argument
    steps:
      - a = Stack(2)
      - b = Stack(2)
      - a.push(1)
      - {run: a == b, expected: false}
      - b.push_all(a)
      - {run: a == b, expected: true}
  - name: static method and index
    steps:
      - s = Stack.of([4, 5])
      - {run: "s[1]", expected: 5}
      - {run: s.to_list(), expected: [4, 5]}
      - {run: "s.to_list()[0]", expected: 4}
