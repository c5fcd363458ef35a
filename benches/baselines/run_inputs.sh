#!/bin/sh
# Runs a command on each input in the directory $1, and prints the number of outputs that match.
directory=$1
shift
score=0
for input in "$directory"/*.in; do
  read -r expected < "${input%.in}.out"
  [ "$("$@" < "$input")" = "$expected" ] && score=$((score + 1))
done
echo "$score"
