use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

enum Color {
    Red,
    DarkGreen,
}

struct Point {
    x: i32,
    y: i32,
}

fn reverse_in_place(items: &mut [i64]) {
    items.reverse();
}

fn sum_items(items: Vec<i32>) -> i32 {
    items.iter().sum()
}

fn print_greeting(count: usize) -> io::Result<()> {
    print!("Name? ");
    io::stdout().flush()?;
    let mut name = String::new();
    io::stdin().read_line(&mut name)?;
    print!("{}", format!("Hello, {}\n", name.trim()).repeat(count));
    Ok(())
}

fn copy_upper(source: &str, destination: &str) -> io::Result<()> {
    std::fs::write(destination, std::fs::read_to_string(source)?.to_uppercase())
}

impl Solution {
    pub fn reverse_list(mut head: Option<Box<ListNode>>) -> Option<Box<ListNode>> {
        let mut reversed_head = None;
        while let Some(mut node) = head {
            head = std::mem::replace(&mut node.next, reversed_head);
            reversed_head = Some(node);
        }
        reversed_head
    }

    pub fn mirror_tree(root: Option<Rc<RefCell<TreeNode>>>) -> Option<Rc<RefCell<TreeNode>>> {
        if let Some(node) = &root {
            let node = &mut *node.borrow_mut();
            (node.left, node.right) = (Self::mirror_tree(node.right.take()), Self::mirror_tree(node.left.take()));
        }
        root
    }
}

fn toggle_color(color: Color) -> Color {
    match color {
        Color::Red => Color::DarkGreen,
        Color::DarkGreen => Color::Red,
    }
}

fn translate_point(point: &Point) -> Point {
    Point { x: point.x + 1, y: point.y + 2 }
}
