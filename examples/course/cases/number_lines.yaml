title: Number the lines
description: Copy one file to another, with a number from 1 and a space before each line.
function: number_lines
params: {source: str, destination: str}
cases:
  - name: two lines
    args: [poem.txt, numbered.txt]
    files:
      poem.txt: |
        rain on the roof
        tea in the pot
    output_files:
      numbered.txt: |
        1 rain on the roof
        2 tea in the pot
