# yaml-language-server: $schema=course.schema.json
# The course's policy. Everything here is optional: remove the `#` from the lines that you need.
# After a change, `kata grade --out report --update` applies it and regrades only what it affects.

# defaults: {file: labs.py, time_limit: 5}   # any key of a kata; a case file overrides it
# count_best: 10                             # only each student's best 10 katas count
# late_penalty: 0.2                          # the fraction that late work loses, or {per_day: 10%, max: 50%}
# due: 2026-03-02 23:59                      # in the time zone of the download's times
# roster: roster.csv                         # columns id and name; optionally login and group

# students:
#   sample-wrong:
#     late_penalty: 0                        # an extension
#     katas:
#       median: {score: 4, comment: Regraded on appeal.}   # or {file: week3/median.py}
