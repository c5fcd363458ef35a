//! The grammar of a language whose syntax is unknown.

use crate::source::{Grammar, Linkage, Outline, ParserSpec, Semantics, Usage, split_qualified_name};

pub static GRAMMAR: Grammar = Grammar {
    family: "custom",
    parser: ParserSpec::absent(),
    build_outline: |_| Outline::default(),
    semantics: &SEMANTICS,
    definition_keywords: &[],
    entry_point_identifiers: &[],
    is_documentation: |_| false,
    is_dynamic: true,
};

static SEMANTICS: Semantics = Semantics {
    collect_usage: |_| Usage::default(),
    linkage: Linkage::Modules,
    has_implicit_this: false,
    has_function_values: false,
    constructor_names: "",
    builtin_types: "",
    builtin_names: "",
    prelude: &[],
    library_roots: "",
    module_exports: &[],
    split_module_name: split_qualified_name,
};
