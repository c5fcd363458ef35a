function: echo_floats
cases:
  - {args: [[0.1, -0.0, 1e300, 5e-324, 2]], expected: [0.1, 0, 1e300, 5e-324, 2], tolerance: 0}
  - {args: [[.nan, .inf, -.inf]], expected: [.nan, .inf, -.inf]}
