#include <map>
#include <stdexcept>
#include <string>

struct Point { int x, y; };

Point create_point(int x) { return {x, 2}; }

std::map<std::string, int> echo_mapping(std::map<std::string, int> counts) { return counts; }

ListNode* drop_head(ListNode* head) { return head->next; }

TreeNode* get_right_subtree(TreeNode* root) { return root->right; }

int reject_number(int) { throw std::invalid_argument("rejected"); }
