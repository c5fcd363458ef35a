//! Source rules: what a solution's code must not, or must, contain.

use crate::text::normalize_name;

/// The `forbid`, `require` and `allow` keys of a case.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SourceRule {
    pub forbid: RuleSet,
    pub require: RuleSet,
    /// The classes, interfaces and traits that the class under test must have among its ancestors.
    pub required_bases: Vec<String>,
    pub required_package: Option<String>,
    /// If present, the only modules that may be imported, apart from the student's own.
    pub allowed_imports: Option<Vec<String>>,
}

impl SourceRule {
    /// Whether code that does nothing can fail it.
    pub fn has_requirement(&self) -> bool {
        !self.require.is_empty() || !self.required_bases.is_empty() || self.required_package.is_some()
    }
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
    TopLevelCode,
}

impl Construct {
    pub const ALL: [Self; 7] = [
        Self::Loop,
        Self::Recursion,
        Self::Comprehension,
        Self::Global,
        Self::Goto,
        Self::PublicField,
        Self::TopLevelCode,
    ];

    /// The spelling in a case file.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Loop => "loop",
            Self::Recursion => "recursion",
            Self::Comprehension => "comprehension",
            Self::Global => "global",
            Self::Goto => "goto",
            Self::PublicField => "public_field",
            Self::TopLevelCode => "top_level_code",
        }
    }

    /// Accepts any case style, and the plural.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|construct| normalize_name(construct.get_name()) == normalize_name(name).trim_end_matches('s'))
    }
}
