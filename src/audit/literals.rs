//! The literals in the reference's source, used to infer a task's vocabularies and boundary values.

use std::collections::BTreeMap;

use crate::source::{Node, SourceFile};

#[derive(Debug, Default)]
pub struct Literals {
    pub integers: Vec<i64>,
    /// Strings that belong together: the words or characters of one literal, or the items of one container.
    string_groups: Vec<Vec<String>>,
}

/// The text between a string literal's quotes.
pub fn get_string_content(node: Node<'_>) -> Option<&str> {
    let is_string = matches!(node.kind(), "string" | "string_literal" | "char_literal" | "character_literal");
    node.text().strip_prefix(['"', '\'']).filter(|_| is_string)?.strip_suffix(['"', '\''])
}

impl Literals {
    pub fn from_source(source: &SourceFile) -> Self {
        let (mut literals, mut containers) = (Self::default(), BTreeMap::<_, Vec<String>>::new());
        for node in source.parse().into_iter().flat_map(|tree| tree.root().descendants()) {
            literals
                .integers
                .extend(node.children().next().is_none().then(|| node.text().parse::<i64>().ok()).flatten());
            let Some((text, parent)) =
                get_string_content(node).filter(|text| !text.contains(['\\', '\n'])).zip(node.parent())
            else {
                continue;
            };
            literals
                .string_groups
                .push(text.split([' ', ',']).filter(|word| !word.is_empty()).map(str::to_owned).collect());
            literals.string_groups.push(text.chars().map(String::from).collect());
            containers.entry((parent.index(), usize::MAX)).or_default().push(text.to_owned());
            // The keys of a mapping, or one column of a table of tuples.
            let column = parent.children().position(|child| child.index() == node.index()).unwrap_or_default();
            parent
                .parent()
                .into_iter()
                .for_each(|table| containers.entry((table.index(), column)).or_default().push(text.to_owned()));
        }
        literals.string_groups.extend(containers.into_values());
        literals
    }

    /// The smallest group that holds all of `words`.
    pub fn find_vocabulary(&self, words: &[&str]) -> Option<&[String]> {
        let contains_all_words = |group: &&Vec<String>| {
            group.len() > 1 && words.iter().all(|word| group.iter().any(|member| member == word))
        };
        self.string_groups.iter().filter(contains_all_words).min_by_key(|group| group.len()).map(Vec::as_slice)
    }
}
