//! Binary trees as level-order slots, where a null is an absent child.

use std::collections::VecDeque;

use crate::model::{Container, Value};

/// For each slot, the indices of its left and right child nodes.
pub fn list_children(slots: &[Value]) -> Vec<[Option<usize>; 2]> {
    let mut next_index = 1;
    let mut take_child = || {
        next_index += 1;
        Some(next_index - 1).filter(|index| slots.get(*index).is_some_and(|slot| *slot != Value::Null))
    };
    slots.iter().map(|slot| if *slot == Value::Null { [None; 2] } else { [take_child(), take_child()] }).collect()
}

pub fn list_inorder_indices(slots: &[Value]) -> Vec<usize> {
    let children = list_children(slots);
    let (mut indices, mut stack, mut current_index) = (Vec::new(), Vec::new(), (!slots.is_empty()).then_some(0));
    loop {
        while let Some(index) = current_index {
            stack.push(index);
            current_index = children[index][0];
        }
        let Some(index) = stack.pop() else { return indices };
        indices.push(index);
        current_index = children[index][1];
    }
}

/// The tree with the subtree at `index` replaced by the one at `replacement_index`, a descendant, or else removed.
pub fn replace_subtree(slots: &[Value], index: usize, replacement_index: Option<usize>) -> Value {
    let children = list_children(slots);
    let (mut new_slots, mut queue) = (Vec::new(), VecDeque::from([Some(0)]));
    while let Some(node_index) = queue.pop_front() {
        let node_index = if node_index == Some(index) { replacement_index } else { node_index };
        new_slots.push(node_index.map_or(Value::Null, |node_index| slots[node_index].clone()));
        queue.extend(node_index.into_iter().flat_map(|node_index| children[node_index]));
    }
    Value::sequence(Container::Tree, new_slots)
}
