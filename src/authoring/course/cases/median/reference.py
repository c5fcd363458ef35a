import statistics


def median(numbers: "list[float]") -> float:
    return statistics.median(numbers)
