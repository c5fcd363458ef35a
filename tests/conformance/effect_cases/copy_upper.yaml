function: copy_upper
cases:
  - {args: [in.txt, out.txt], files: {in.txt: "ab\ncd\n"}, output_files: {out.txt: "AB\nCD\n"}}
  - {args: [in.txt, out.txt], files: {in.txt: x}, output_files: {out.txt: {matches: "^X\\s*$"}}}
