use std::{cell::RefCell, collections::HashMap, rc::Rc};

struct Point {
    x: i32,
    y: i32,
}

fn create_point(x: i32) -> Point {
    Point { x, y: 2 }
}

fn echo_mapping(counts: HashMap<String, i32>) -> HashMap<String, i32> {
    counts
}

fn drop_head(head: Option<Box<ListNode>>) -> Option<Box<ListNode>> {
    head?.next
}

fn get_right_subtree(root: Option<Rc<RefCell<TreeNode>>>) -> Option<Rc<RefCell<TreeNode>>> {
    root?.borrow().right.clone()
}

fn reject_number(_number: i32) -> i32 {
    panic!("rejected")
}
