#include <assert.h>

struct Point { int x, y; };
struct ListNode { int val; struct ListNode *next; };
struct TreeNode { int val; struct TreeNode *left, *right; };

struct Point create_point(int x) { return (struct Point){x, 2}; }

struct ListNode *drop_head(struct ListNode *head) { return head->next; }

struct TreeNode *get_right_subtree(struct TreeNode *root) { return root->right; }

int reject_number(int number) { assert(!"rejected"); return number; }
