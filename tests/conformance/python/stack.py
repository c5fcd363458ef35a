class Stack:
    def __init__(self, capacity):
        self.capacity, self.items = capacity, []

    @staticmethod
    def of(items):
        stack = Stack(len(items))
        stack.items = list(items)
        return stack

    def push(self, item):
        self.items.append(item)

    def push_all(self, other):
        self.items += other.items

    def pop(self):
        if not self.items:
            raise IndexError("the stack is empty")
        return self.items.pop()

    def is_empty(self):
        return not self.items

    def to_list(self):
        return self.items

    def __len__(self):
        return len(self.items)

    def __getitem__(self, index):
        return self.items[index]

    def __str__(self):
        return f"Stack of {len(self)}"

    def __eq__(self, other):
        return self.items == other.items
