import statistics
import sys

numbers = [int(word) for line in sys.stdin for word in line.split()]
if not numbers:
    print("no numbers")
    sys.exit(1)
print("count:", len(numbers))
print("mean:", statistics.fmean(numbers))
