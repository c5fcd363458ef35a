function: toggle_color
cases:
  - {args: [red], expected: dark green}
  - {args: [DarkGreen], expected: RED}
