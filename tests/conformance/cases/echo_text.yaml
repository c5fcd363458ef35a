function: echo_text
params: {text: str}
returns: str
cases:
  - {args: [""], expected: ""}
  - {args: [007], expected: 007}
  - {args: ["é 漢 🂡 \0 \n\t\"\\"], expected: "é 漢 🂡 \0 \n\t\"\\"}
  - {args: [a text that is too long to be remembered], expected: a text that is too long to be remembered}
