import sys

numbers = [int(word) for word in sys.stdin.read().split()]
if not numbers:
    print("no numbers")
    sys.exit(1)
print(f"count: {len(numbers)}")
print(f"mean: {sum(numbers) / len(numbers):.4f}")
