title: Bank account
description: An account starts with a balance. A withdrawal of more than the balance is an error, and changes nothing.
class: Account
setup:
  - account = Account(100)
cases:
  - name: deposits add up
    steps:
      - account.deposit(20)
      - account.deposit(5)
      - {run: account.balance, expected: 125}
  - name: no overdraft
    steps:
      - {run: account.withdraw(101), raises: true}
      - {run: account.balance, expected: 100}
  - name: transfer
    steps:
      - other = Account(0)
      - account.transfer(other, 30)
      - {run: account.balance, expected: 70}
      - {run: other.balance, expected: 30}
