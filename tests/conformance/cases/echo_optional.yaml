function: echo_optional
cases:
  - {args: [true], expected: true}
  - {args: [false], expected: false}
  - {args: [null], expected: null}
  - {name: left out, args: [], expected: null}
