#include <ostream>
#include <stdexcept>
#include <vector>

class Stack {
    std::vector<int> items;
    int capacity;

public:
    explicit Stack(int capacity) : capacity(capacity) {}

    static Stack of(const std::vector<int>& items) {
        Stack stack(items.size());
        stack.items = items;
        return stack;
    }

    int getCapacity() const { return capacity; }
    void setCapacity(int value) { capacity = value; }
    void push(int item) { items.push_back(item); }
    void pushAll(const Stack& other) { items.insert(items.end(), other.items.begin(), other.items.end()); }
    bool isEmpty() const { return items.empty(); }
    const std::vector<int>& toList() const { return items; }
    std::size_t size() const { return items.size(); }
    int& operator[](std::size_t index) { return items.at(index); }
    bool operator==(const Stack& other) const { return items == other.items; }
    int pop();
};

int Stack::pop() {
    if (items.empty()) throw std::out_of_range("the stack is empty");
    int item = items.back();
    items.pop_back();
    return item;
}

std::ostream& operator<<(std::ostream& stream, const Stack& stack) { return stream << "Stack of " << stack.size(); }
