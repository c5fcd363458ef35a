//! Source rules: what a solution's code must not, or must, contain.

use crate::text::normalize_name;

/// The `forbid` and `require` keys of a case.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SourceRule {
    pub forbid: RuleSet,
    pub require: RuleSet,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RuleSet {
    /// Function or method names, plain (`sort`) or qualified (`Collections.sort`, `std::sort`).
    pub calls: Vec<String>,
    /// Modules, packages or headers. Each also covers its submodules.
    pub imports: Vec<String>,
    pub constructs: Vec<Construct>,
}

impl RuleSet {
    pub fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.imports.is_empty() && self.constructs.is_empty()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Construct {
    Loop,
    Recursion,
    Comprehension,
    Global,
    Goto,
    PublicField,
}

impl Construct {
    pub const ALL: [Self; 6] =
        [Self::Loop, Self::Recursion, Self::Comprehension, Self::Global, Self::Goto, Self::PublicField];

    /// The spelling in a case file.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Loop => "loop",
            Self::Recursion => "recursion",
            Self::Comprehension => "comprehension",
            Self::Global => "global",
            Self::Goto => "goto",
            Self::PublicField => "public_field",
        }
    }

    /// Accepts any case style, and the plural.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|construct| normalize_name(construct.get_name()) == normalize_name(name).trim_end_matches('s'))
    }
}
