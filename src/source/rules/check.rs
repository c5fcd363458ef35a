//! Checking a source rule. It is a pure function of the student's files.

use std::fmt;
use std::sync::Arc;

use super::implicit::{add_imports, list_implicit_imports};
use super::inheritance::{Inheritance, find_inheritance};
use super::matching::{Occurrence, find_call, find_construct, find_import, find_other_import};
use super::program::{MAX_DEFINITIONS_PER_NAME, Program, Symbol, UnitId};
use super::reach::{Approximation, ReachableCode};
use super::resolve::retain_last_definition;
use crate::model::{BuildSettings, Construct, SourceRule};
use crate::source::file::SourceFile;
use crate::source::line_map::OriginalLine;
use crate::source::outline::{DefinitionKind, Rank};
use crate::source::tree::ParseLimitError;
use crate::text::normalize_name;

/// One entry of `forbid` or `require`.
#[derive(Debug, Clone, PartialEq)]
pub enum RuleItem {
    Call(String),
    Import(String),
    Construct(Construct),
    Base(String),
    Package(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Violation {
    pub item: RuleItem,
    /// Otherwise `item` is forbidden, and present.
    pub is_required: bool,
    /// As submitted.
    pub path: String,
    /// The first occurrence of a forbidden item, or for a required one, the start of the target.
    pub line: OriginalLine,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum RuleError {
    /// The verdict is `missing`.
    #[error("{path} has no definition of `{symbol}` to check")]
    SymbolNotFound { path: String, symbol: String },
    /// The verdict is `ungraded`.
    #[error("{path} cannot be checked: {source}")]
    ParseLimitExceeded { path: String, source: ParseLimitError },
    /// The verdict is `ungraded`.
    #[error("{path} cannot be checked: the rule parser does not understand {line}")]
    SyntaxError { path: String, line: OriginalLine },
    /// The verdict is `ungraded`.
    #[error(
        "{path} cannot be checked: whether the library class `{class}` inherits from `{base}` is not in the source"
    )]
    UnknownInheritance { path: String, class: String, base: String },
    /// The verdict is `ungraded`.
    #[error("{path} cannot be checked: it uses `{name}`, which has more than {MAX_DEFINITIONS_PER_NAME} definitions")]
    TooManyDefinitions { path: String, name: String },
}

/// The violations of `rule` in the code that `symbols` reach, at most one for each item. `symbols` are spelled as in
/// `main` where that is known, and empty for a program.
pub fn check_rule(
    sources: &[Arc<SourceFile>],
    main: &SourceFile,
    symbols: &[&str],
    rule: &SourceRule,
    settings: &BuildSettings,
) -> Result<Vec<Violation>, RuleError> {
    let main = if symbols.is_empty() { main.find_entry_point(sources) } else { main };
    let (valid_cells, invalid_cells) = main.split_invalid_cells().unzip();
    let main = valid_cells.as_ref().unwrap_or(main);
    // A cell that does not parse matters only if it may define a name that is checked.
    let require_valid_definition = |name: &str| {
        let mut cells = invalid_cells.iter().flatten();
        cells.try_for_each(
            |cell| if cell.count_heuristic_definitions(name) > 0 { require_valid_syntax(cell) } else { Ok(()) },
        )
    };
    let mut program = Program::new(main, sources)
        .map_err(|(file, source)| RuleError::ParseLimitExceeded { path: file.submitted_path.clone(), source })?;
    let implicit_imports = if settings.has_implicit_imports { list_implicit_imports(&program) } else { Vec::new() };
    add_imports(&mut program, &implicit_imports);
    program.files.iter().try_for_each(|file| require_valid_syntax(file.source))?;
    symbols.iter().copied().try_for_each(require_valid_definition)?;
    let targets: Vec<_> = symbols.iter().flat_map(|symbol| find_targets(&program, symbol)).collect();
    if let ([], [symbol, ..]) = (&targets[..], symbols) {
        return Err(RuleError::SymbolNotFound { path: main.submitted_path.clone(), symbol: (*symbol).to_owned() });
    }
    let has_members = |target: &&Symbol| {
        target.definition.kind == DefinitionKind::Class
            || program.members_by_owner.contains_key(&*target.definition.name)
    };
    let classes =
        targets.iter().filter(has_members).flat_map(|target| program.list_class_hierarchy(&target.definition.name));
    let classes: Vec<_> = classes.collect();
    let roots = list_roots(&program, &targets, &classes);
    let default_location = targets.first().map_or((0, 1), |target| (target.file_index, target.definition.line));

    let mut violations = Vec::new();
    // Only a forbidden item has an occurrence.
    let mut add_violation = |item, occurrence: Option<Occurrence>| {
        let (file_index, line) = occurrence.map_or(default_location, |(file_index, node)| (file_index, node.line()));
        let source = program.files[file_index].source;
        let (path, line) = (source.submitted_path.clone(), source.line_map.get_original_line(line));
        violations.push(Violation { item, is_required: occurrence.is_none(), path, line });
    };
    for (rule_set, approximation) in [(&rule.forbid, Approximation::Under), (&rule.require, Approximation::Over)] {
        let is_required = approximation == Approximation::Over;
        let allowed_imports = rule.allowed_imports.as_ref().filter(|_| !is_required);
        if rule_set.is_empty() && allowed_imports.is_none() {
            continue;
        }
        let reachable_code = ReachableCode::new(&program, &roots, approximation);
        let references = reachable_code.references.iter();
        references
            .flat_map(|resolved| resolved.reference.path.iter().copied())
            .try_for_each(require_valid_definition)?;
        let calls = rule_set
            .calls
            .iter()
            .map(|name| (RuleItem::Call(name.clone()), find_call(&reachable_code, name, is_required)));
        let imports =
            rule_set.imports.iter().map(|name| (RuleItem::Import(name.clone()), find_import(&reachable_code, name)));
        let constructs = (rule_set.constructs.iter())
            .map(|construct| (RuleItem::Construct(*construct), find_construct(&reachable_code, *construct, &classes)));
        for (item, occurrence) in calls.chain(imports).chain(constructs) {
            if occurrence.is_some() != is_required {
                add_violation(item, occurrence);
            }
        }
        if let Some((occurrence, name)) =
            allowed_imports.and_then(|modules| find_other_import(&reachable_code, modules))
        {
            add_violation(RuleItem::Import(name), Some(occurrence));
        }
    }
    for base in &rule.required_bases {
        if !has_base(&program, &targets, base, sources)? {
            add_violation(RuleItem::Base(base.clone()), None);
        }
    }
    let packages = (&program.files[default_location.0].source.get_outline().package, &rule.required_package);
    if let (Some(package), Some(required_package)) = packages
        && package != required_package
    {
        add_violation(RuleItem::Package(required_package.clone()), None);
    }
    match program.truncated_name.get() {
        Some(name) => Err(RuleError::TooManyDefinitions { path: main.submitted_path.clone(), name: name.clone() }),
        None => Ok(violations),
    }
}

/// Error recovery moves code between definitions, so a tree with errors decides nothing.
fn require_valid_syntax(source: &SourceFile) -> Result<(), RuleError> {
    let Some(line) = source.find_error_line() else { return Ok(()) };
    Err(RuleError::SyntaxError { path: source.submitted_path.clone(), line: source.line_map.get_original_line(line) })
}

/// Whether there is a class under test other than `base`, and each such class inherits from it.
fn has_base(program: &Program, targets: &[Symbol], base: &str, sources: &[Arc<SourceFile>]) -> Result<bool, RuleError> {
    let base = base.rsplit(['.', ':']).next().unwrap_or(base);
    let is_library_base = || sources.iter().all(|source| source.count_heuristic_definitions(base) == 0);
    // A JavaScript class may be a function.
    let is_class = |target: &&Symbol| target.definition.kind == DefinitionKind::Class || targets.len() == 1;
    let mut classes = targets.iter().filter(is_class).filter(|class| class.definition.name != base).peekable();
    let has_class = classes.peek().is_some();
    for class in classes {
        match find_inheritance(program, &class.definition.name, base, is_library_base) {
            Inheritance::Present => {}
            Inheritance::Absent => return Ok(false),
            Inheritance::Unknown(name) => {
                let path = program.files[class.file_index].source.submitted_path.clone();
                return Err(RuleError::UnknownInheritance { path, class: name.to_owned(), base: base.to_owned() });
            }
        }
    }
    Ok(has_class)
}

/// The definitions of `symbol` in the first file that has any, or else the main file's default export.
fn find_targets<'a>(program: &Program<'a>, symbol: &str) -> Vec<Symbol<'a>> {
    let find_in_file = |file_index: usize, name: &str| {
        let normalized_name = normalize_name(name);
        let definitions = program.files[file_index].source.get_outline().definitions.iter();
        let matching_definitions = definitions
            .filter(|definition| definition.rank > Rank::Local && normalize_name(&definition.name) == normalized_name);
        let mut targets: Vec<_> = matching_definitions.map(|definition| Symbol { file_index, definition }).collect();
        let get_priority = |target: &Symbol| {
            let definition = target.definition;
            // In a dynamic language a later alias replaces a plain definition.
            let rank = if program.is_dynamic { Rank::Direct } else { definition.rank };
            (definition.name == name, rank, definition.owner.is_none())
        };
        let max_priority = targets.iter().map(get_priority).max()?;
        targets.retain(|target| get_priority(target) == max_priority);
        if program.is_dynamic {
            retain_last_definition(&mut targets);
        }
        Some(targets)
    };
    let mut file_indices = 0..program.files.len();
    file_indices
        .find_map(|file_index| find_in_file(file_index, symbol))
        .or_else(|| find_in_file(0, "default"))
        .unwrap_or_default()
}

/// The targets with the methods of their `classes`, or without targets, the code that a program starts with.
fn list_roots(program: &Program, targets: &[Symbol], classes: &[&str]) -> Vec<UnitId> {
    if targets.is_empty() {
        let definitions = program.files[0].source.get_outline().definitions.iter();
        let main_functions = definitions.filter(|definition| !program.is_dynamic && definition.name == "main");
        return main_functions
            .map(|main| main.node_index)
            .chain([0])
            .map(|node_index| UnitId { file_index: 0, node_index })
            .collect();
    }
    let list_own_members = |class: &&str| {
        // Another file may hold an older version of the class.
        let mut other_file_indices: Vec<_> =
            program.classes.get(class).into_iter().flatten().map(|class| class.file_index).collect();
        let first_file_index = other_file_indices.first().copied();
        other_file_indices.retain(|file_index| Some(*file_index) != first_file_index);
        program
            .list_members(class)
            .filter(move |member| member.definition.name != "main" && !other_file_indices.contains(&member.file_index))
    };
    targets.iter().copied().chain(classes.iter().flat_map(list_own_members)).map(Symbol::get_unit_id).collect()
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let subject = match &self.item {
            RuleItem::Call(name) => format!("a call of `{name}`"),
            RuleItem::Import(module) => format!("the use of `{module}`"),
            RuleItem::Construct(Construct::Loop) => "a loop".to_owned(),
            RuleItem::Construct(Construct::Recursion) => "recursion".to_owned(),
            RuleItem::Construct(Construct::Comprehension) => "a comprehension".to_owned(),
            RuleItem::Construct(Construct::Global) => "a global variable".to_owned(),
            RuleItem::Construct(Construct::Goto) => "`goto`".to_owned(),
            RuleItem::Construct(Construct::PublicField) => "a public field".to_owned(),
            RuleItem::Construct(Construct::TopLevelCode) => "code at the top level".to_owned(),
            RuleItem::Base(name) => format!("inheritance from `{name}`"),
            RuleItem::Package(name) => format!("the package `{name}`"),
        };
        let predicate = if self.is_required { "is required, and was not found" } else { "is not allowed" };
        write!(formatter, "{}, {}: {subject} {predicate}", self.path, self.line)
    }
}
