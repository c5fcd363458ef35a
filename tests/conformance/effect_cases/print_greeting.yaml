function: print_greeting
cases:
  - {args: [2], stdin: "Ada\n", stdout: "Hello, Ada\nHello, Ada\n"}
  - {args: [1], stdin: Grace, stdout: {contains: [hello, grace], ignore_case: true, excludes: Ada}}
