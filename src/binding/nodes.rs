//! The fields through which a solution's class forms a linked list or a tree.

use crate::model::Container;

/// The field that holds the value of a supplied node.
pub const VALUE_NAME: &str = "val";
/// The names of a node's value, where it has several fields beside its links.
const VALUE_NAMES: [&str; 3] = [VALUE_NAME, "value", "data"];

/// The node of a declared type, as it is supplied to a file that uses it without defining it.
#[derive(Debug, Clone, Copy)]
pub struct NodeKind {
    pub container: Container,
    pub class_name: &'static str,
    pub link_names: &'static [&'static str],
}

/// A tree comes first, because its node may also have a `next`.
pub const NODE_KINDS: [NodeKind; 2] = [
    NodeKind { container: Container::Tree, class_name: "TreeNode", link_names: &["left", "right"] },
    NodeKind { container: Container::LinkedList, class_name: "ListNode", link_names: &["next"] },
];

#[derive(Debug, Clone, Copy)]
pub struct NodeField<'a> {
    pub name: &'a str,
    /// Whether its type refers to its own class. `None` if the type is not known.
    pub is_link: Option<bool>,
}

/// The roles of a class's fields, by their indices.
#[derive(Debug, PartialEq)]
pub struct NodeShape {
    pub container: Container,
    pub value_index: usize,
    pub link_indices: Vec<usize>,
}

impl NodeKind {
    pub fn from_container(container: Container) -> Self {
        NODE_KINDS[usize::from(container != Container::Tree)]
    }
}

impl NodeShape {
    /// The protocol's tag for its container.
    pub fn get_tag(&self) -> &'static str {
        if self.container == Container::Tree { "B" } else { "L" }
    }
}

/// The shape of a class with `fields`, as the node of one of `kinds`. Its links are those that the declared type names,
/// or else its only fields that refer to the class itself.
pub fn find_node_shape(fields: &[NodeField], kinds: &[NodeKind]) -> Option<NodeShape> {
    let find_named_links = |kind: &NodeKind| {
        let find_link =
            |name: &&str| fields.iter().position(|field| field.name == *name && field.is_link != Some(false));
        Some((kind.container, kind.link_names.iter().map(find_link).collect::<Option<Vec<_>>>()?))
    };
    let typed_indices: Vec<_> = (0..fields.len()).filter(|index| fields[*index].is_link == Some(true)).collect();
    let (container, link_indices) = match NODE_KINDS.iter().any(|kind| find_named_links(kind).is_some()) {
        true => kinds.iter().find_map(find_named_links)?,
        false => (kinds.iter().find(|kind| kind.link_names.len() == typed_indices.len())?.container, typed_indices),
    };
    let value_indices: Vec<_> = (0..fields.len())
        .filter(|index| !link_indices.contains(index) && fields[*index].is_link != Some(true))
        .collect();
    let value_index = match value_indices[..] {
        [index] => index,
        _ => VALUE_NAMES
            .iter()
            .find_map(|name| value_indices.iter().copied().find(|index| fields[*index].name == *name))?,
    };
    Some(NodeShape { container, value_index, link_indices })
}
