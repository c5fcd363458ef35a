title: Reversing a binary file
description: Read 32-bit integers from in.bin, write them in reverse order to out.bin, and print their count.
program: true
languages: c
reference: reverse/reference
cases:
  - name: five integers
    files: {in.bin: {path: reverse/five.bin}}
    output_files: {out.bin: {path: reverse/five_reversed.bin}}
    stdout: "5"
  - name: memory
    memory_safe: true
