//! Linked lists and binary trees. Nothing here recurses, since a list may be longer than the stack allows.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use crate::to_value::collect_items;
use crate::value::{Value, LINKED_LIST, MAPPING, TREE};

/// The type of a node's `next`, `left` or `right`.
pub trait Link<N> {
    fn from_node(node: Option<N>) -> Self;

    fn get_node(&self) -> Option<&N>;
}

impl<N> Link<N> for Option<Box<N>> {
    fn from_node(node: Option<N>) -> Self {
        node.map(Box::new)
    }

    fn get_node(&self) -> Option<&N> {
        self.as_deref()
    }
}

impl<N> Link<N> for Option<Rc<RefCell<N>>> {
    fn from_node(node: Option<N>) -> Self {
        node.map(|node| Rc::new(RefCell::new(node)))
    }

    fn get_node(&self) -> Option<&N> {
        // SAFETY: no code of the solution's runs while its nodes are being read.
        self.as_ref().map(|cell| unsafe { &*cell.as_ptr() })
    }
}

/// Creates a node from its `val`, and its `next` or its `left` and `right`.
type CreateNode<N> = fn(&Value, [Option<N>; 2]) -> Option<N>;
/// The inverse of [`CreateNode`].
type ReadNode<N> = fn(&N) -> (Value, [Option<&N>; 2]);

/// Whether `value` holds the values of several nodes, as opposed to the fields of one.
pub fn has_node_values(value: &Value) -> bool {
    matches!(value, Value::Seq(tag, _) if *tag != MAPPING)
}

pub fn build_list<N>(value: &Value, create_node: CreateNode<N>) -> Option<N> {
    let mut head = None;
    for item in value.items().iter().rev() {
        head = Some(create_node(item, [head, None])?);
    }
    head
}

/// In level order, the children of the k-th node that is not null are at the indices 2k + 1 and 2k + 2.
pub fn build_tree<N>(value: &Value, create_node: CreateNode<N>) -> Option<N> {
    let items = value.items();
    let mut remaining_count = items.iter().filter(|item| !matches!(item, Value::Null)).count();
    let mut nodes: Vec<Option<N>> = Vec::new();
    nodes.resize_with(items.len().max(2 * remaining_count + 1), || None);
    for (index, item) in items.iter().enumerate().rev().filter(|(_, item)| !matches!(item, Value::Null)) {
        remaining_count -= 1;
        let children = [nodes[2 * remaining_count + 1].take(), nodes[2 * remaining_count + 2].take()];
        nodes[index] = Some(create_node(item, children)?);
    }
    nodes.swap_remove(0)
}

pub fn flatten_list<N>(head: &N, read_node: ReadNode<N>) -> Value {
    let mut node = Some(head);
    collect_items(LINKED_LIST, &mut || {
        let (item, [next, _]) = read_node(node?);
        node = next;
        Some(item)
    })
}

pub fn flatten_tree<N>(root: &N, read_node: ReadNode<N>) -> Value {
    let (mut queue, mut queued_node_count) = (VecDeque::from([Some(root)]), 1);
    collect_items(TREE, &mut || {
        if queued_node_count == 0 {
            return None;
        }
        let Some(node) = queue.pop_front()? else { return Some(Value::Null) };
        let (item, [left, right]) = read_node(node);
        queued_node_count += usize::from(left.is_some()) + usize::from(right.is_some());
        queued_node_count -= 1;
        queue.push_back(left);
        queue.push_back(right);
        Some(item)
    })
}
