from __future__ import annotations

from pathlib import Path


class Account:
    def __init__(self, balance: int) -> None:
        self.balance = balance

    def deposit(self, amount: int) -> None:
        self.balance += amount

    def withdraw(self, amount: int) -> None:
        if amount > self.balance:
            raise ValueError("insufficient funds")
        self.balance -= amount

    def transfer(self, other: Account, amount: int) -> None:
        self.withdraw(amount)
        other.deposit(amount)


class ListNode:
    def __init__(self, val: int, next: ListNode | None = None) -> None:
        self.val, self.next = val, next


def rotate(items: list[int]) -> None:
    items[:] = items[1:] + items[:1]


def remove_duplicates(head: ListNode | None) -> ListNode | None:
    node = head
    while node and node.next:
        if node.val == node.next.val:
            node.next = node.next.next
        else:
            node = node.next
    return head


def number_lines(source: str, destination: str) -> None:
    lines = Path(source).read_text().splitlines()
    Path(destination).write_text("".join(f"{number} {line}\n" for number, line in enumerate(lines, 1)))


def digit_sum(n: int) -> int:
    return n if n < 10 else n % 10 + digit_sum(n // 10)
