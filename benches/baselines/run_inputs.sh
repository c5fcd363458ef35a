#!/bin/sh
# Runs a command on each input in the directory $1, and prints the number of outputs that match.
# A prompt, which is in $PROMPT, is removed from the start of each.
directory=$1
shift
score=0
for input in "$directory"/*.in; do
  read -r expected < "${input%.in}.out"
  output=$("$@" < "$input")
  [ "${output#"$PROMPT"}" = "$expected" ] && score=$((score + 1))
done
echo "$score"
