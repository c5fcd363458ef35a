#include <utility>

class IntList {
public:
    IntList() = default;

    IntList(const IntList &other) {
        for (Node *node = other.head; node; node = node->next) push(node->value);
    }

    IntList &operator=(const IntList &other) {
        IntList copy(other);
        std::swap(head, copy.head);
        return *this;
    }

    ~IntList() {
        while (head) delete std::exchange(head, head->next);
    }

    void push(int value) {
        Node **link = &head;
        while (*link) link = &(*link)->next;
        *link = new Node{value, nullptr};
    }

    int get(int index) const { return find_node(index)->value; }

    void set(int index, int value) { find_node(index)->value = value; }

    int size() const {
        int count = 0;
        for (Node *node = head; node; node = node->next) count++;
        return count;
    }

private:
    struct Node {
        int value;
        Node *next;
    };

    Node *find_node(int index) const {
        Node *node = head;
        while (index-- > 0) node = node->next;
        return node;
    }

    Node *head = nullptr;
};
