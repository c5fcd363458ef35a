#include <algorithm>
#include <fstream>
#include <iostream>
#include <numeric>
#include <vector>

enum class Color { Red, DarkGreen };

struct Point {
    int x, y;
};

void reverse_in_place(std::vector<int>& items) { std::reverse(items.begin(), items.end()); }

int sum_items(const int items[], int count) { return std::accumulate(items, items + count, 0); }

void print_greeting(int count) {
    std::string name;
    std::cout << "Name? ";
    std::getline(std::cin, name);
    while (count-- > 0) std::cout << "Hello, " << name << '\n';
}

void copy_upper(const std::string& source, const char* destination) {
    std::ifstream input(source);
    std::ofstream output(destination);
    for (char character; input.get(character);) output.put(std::toupper(character));
}

class Solution {
public:
    ListNode* reverseList(ListNode* head) {
        ListNode* result = nullptr;
        for (; head; head = head->next) result = new ListNode(head->val, result);
        return result;
    }
};

TreeNode* mirror_tree(TreeNode* root) { return root ? new TreeNode(root->val, mirror_tree(root->right), mirror_tree(root->left)) : nullptr; }

Color toggle_color(Color color) { return color == Color::Red ? Color::DarkGreen : Color::Red; }

Point translate_point(Point point) { return {point.x + 1, point.y + 2}; }
