#!/usr/bin/env bash
# PrairieLearn runs this for each submission, from a copy in /grade/tests.
set -uo pipefail
cd "$(dirname "$0")/.." || exit
mkdir -p results

# Without Landlock, solutions run as other users, who must read neither the cases, the results nor the original files.
chmod 700 tests results student
chmod 755 serverFilesCourse/kata

# Exit status 3 means that something is ungraded, and 2 that nothing was graded. The JSON says so in both.
serverFilesCourse/kata grade --cases tests/cases --submission student --format prairielearn >results/draft.json
status=$?
if [[ $status == [023] && -s results/draft.json ]]; then
  mv results/draft.json results/results.json
else
  # kata did not start, or was killed.
  rm -f results/draft.json
  echo '{"gradable": false, "format_errors": ["The grader failed. Please tell your teacher."]}' >results/results.json
fi
