#include <ctype.h>
#include <stdio.h>

typedef enum { RED, DARK_GREEN } Color;

struct point {
    int x, y;
};

void reverse_in_place(int items[], size_t count) {
    for (size_t index = 0; index < count / 2; index++) {
        int item = items[index];
        items[index] = items[count - 1 - index];
        items[count - 1 - index] = item;
    }
}

long sum_items(const int *items, int count) { return count == 0 ? 0 : *items + sum_items(items + 1, count - 1); }

void print_greeting(int count) {
    char name[32];
    printf("Name? ");
    if (scanf("%31s", name) != 1) return;
    while (count-- > 0) printf("Hello, %s\n", name);
}

void copy_upper(const char *source, const char *destination) {
    FILE *input = fopen(source, "r"), *output = fopen(destination, "w");
    for (int character; (character = fgetc(input)) != EOF;) fputc(toupper(character), output);
    fclose(input);
    fclose(output);
}

struct ListNode *reverse_list(struct ListNode *head) {
    struct ListNode *result = NULL;
    while (head) {
        struct ListNode *next = head->next;
        head->next = result;
        result = head;
        head = next;
    }
    return result;
}

TreeNode *mirror_tree(TreeNode *root) {
    if (!root) return NULL;
    TreeNode *left = mirror_tree(root->left);
    root->left = mirror_tree(root->right);
    root->right = left;
    return root;
}

Color toggle_color(Color color) { return color == RED ? DARK_GREEN : RED; }

struct point translate_point(struct point point) { return (struct point){point.x + 1, point.y + 2}; }
