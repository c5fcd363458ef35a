from __future__ import annotations

from pathlib import Path


class Account:
    def __init__(self, balance: int) -> None:
        self.balance = balance

    def deposit(self, amount: int) -> None:
        self.balance += amount

    def withdraw(self, amount: int) -> None:
        self.balance -= amount
        if self.balance < 0:
            raise ValueError("insufficient funds")

    def transfer(self, other: Account, amount: int) -> None:
        self.withdraw(amount)
        other.deposit(amount)


class ListNode:
    def __init__(self, val: int, next: ListNode | None = None) -> None:
        self.val, self.next = val, next


def rotate(items: list[int]) -> None:
    items = items[1:] + items[:1]


def remove_duplicates(head: ListNode | None) -> ListNode | None:
    node = head
    while node and node.next:
        if node.val == node.next.val:
            node.next = node.next.next
        node = node.next
    return head


def number_lines(source: str, destination: str) -> None:
    lines = Path(source).read_text().splitlines()
    Path(destination).write_text("".join(f"{number} {line}\n" for number, line in enumerate(lines)))


def digit_sum(n: int) -> int:
    return sum(int(digit) for digit in str(n))
