class Point:
    def __init__(self, x, y):
        self.x, self.y = x, y


class ListNode:
    def __init__(self, val=0, next=None):
        self.val, self.next = val, next


class TreeNode:
    def __init__(self, val=0, left=None, right=None):
        self.val, self.left, self.right = val, left, right


def create_point(x):
    return Point(x, 2)


def echo_mapping(counts):
    return counts


def drop_head(head):
    return head.next


def get_right_subtree(root):
    return root.right


def reject_number(number):
    raise ValueError("rejected")
