//! The table of a C++ solution's classes, enums, functions and variables.

use std::collections::HashSet;

use super::class::{Class, Field, list_ancestors, read_class, render_reflection};
use super::scope::{Scope, is_private, list_parameters, list_template_parameters};
use super::templates::{DYNAMIC_TYPE, choose_template_argument};
use super::types::{TYPE_HEADERS, format_type};
use crate::binding::{NODE_KINDS, NodeKind, VALUE_NAME};
use crate::languages::c::outline::{is_class, split_name};
use crate::languages::c::settings::CHECK_MACRO;
use crate::languages::c::table::{API_HEADER, ERROR_PLACEHOLDER, Row, Table, quote_text};
use crate::languages::c::unit::{TranslationUnit, find_function_declarator};
use crate::languages::task::Task;
use crate::model::{Symbol, SymbolKind, SymbolType, Type};
use crate::source::{Definition, DefinitionKind, Node, SourceFile};
use crate::text::normalize_name;

const WORKER_HEADERS: &[(&str, &str)] = &[
    API_HEADER,
    ("kata_values.hpp", include_str!("worker/kata_values.hpp")),
    ("kata_dynamic.hpp", include_str!("worker/kata_dynamic.hpp")),
    ("kata_calls.hpp", include_str!("worker/kata_calls.hpp")),
];

/// The fields of a `kata_worker::Entry`, apart from its function.
#[derive(Debug, Clone, Copy, Default)]
struct Entry<'a> {
    kind: &'a str,
    owner: &'a str,
    name: &'a str,
    is_static: bool,
    is_private: bool,
    parameters: &'a [String],
}

#[derive(Debug)]
struct TableBuilder<'a> {
    task: &'a Task<'a>,
    unit: &'a TranslationUnit<'a>,
    /// Whether the table spells one of the kata's types.
    should_include_headers: bool,
    rows: Vec<Row>,
}

/// `function_names` are normalized. A kata without steps gets rows for those functions only.
pub fn build_table<'a>(task: &'a Task<'a>, unit: &'a TranslationUnit<'a>, function_names: &[String]) -> Table<'static> {
    let mut builder = TableBuilder { task, unit, should_include_headers: false, rows: Vec::new() };
    let mut prelude = format!("#ifndef {CHECK_MACRO}\n#include \"kata_calls.hpp\"\n");
    // Each specialization of `Reflection` must precede every use of its type.
    let mut classes = builder.add_types();
    if classes.iter().any(|class| class.scope.alias_declarations.contains(DYNAMIC_TYPE)) {
        prelude += "#include \"kata_dynamic.hpp\"\n";
    }
    prelude += "#endif\n";
    for kind @ NodeKind { container, class_name: name, link_names } in NODE_KINDS {
        if unit.is_class_missing(name) {
            let item_type = task.find_node_item_type(container).filter(|ty| !matches!(ty, Type::Int | Type::Any));
            prelude += &item_type.map(|_| render_includes()).unwrap_or_default();
            prelude += &render_node(kind, &item_type.map_or("int".to_owned(), format_type));
            let scope = Scope { classes: vec![name.to_owned()], ..Scope::default() };
            let fields = [VALUE_NAME]
                .iter()
                .chain(link_names)
                .map(|name| Field { name, is_static: false, is_private: false, is_constant: false })
                .collect();
            classes.push(Class { scope, fields, bases: &[], methods: Vec::new(), has_inherited_constructors: false });
        }
    }
    for class in &classes {
        builder.add_specialization(&class.scope.format_path(), &render_reflection(class, &classes, unit));
    }
    classes.iter().for_each(|class| builder.add_members(class, &classes));
    builder.add_globals(function_names);
    let includes = if builder.should_include_headers { render_includes() } else { String::new() };
    Table { headers: WORKER_HEADERS, prelude: includes + &prelude, rows: builder.rows }
}

/// The node as LeetCode defines it, with a constructor that takes any number of the fields.
fn render_node(NodeKind { class_name, link_names, .. }: NodeKind, item_type: &str) -> String {
    let render_links =
        |template: &str| link_names.iter().map(|link| template.replace("LINK", link)).collect::<String>();
    let (fields, initializers) = (render_links(&format!("{class_name}* LINK; ")), render_links(", LINK(LINK)"));
    let parameters = render_links(&format!(", {class_name}* LINK = nullptr"));
    format!(
        "struct {class_name} {{ {item_type} val; {fields}{class_name}({item_type} val = {{}}{parameters}) : val(val){initializers} {{}} }};\n"
    )
}

fn render_includes() -> String {
    TYPE_HEADERS.iter().map(|header| format!("#include <{header}>\n")).collect()
}

impl Entry<'_> {
    /// `call` and `error` are expressions.
    fn render_initializer(&self, call: &str, error: &str) -> String {
        let Self { kind, owner, name, is_static, is_private, parameters } = self;
        let parameters = quote_text(&parameters.iter().map(|text| format!("{text}\n")).collect::<String>());
        let name = quote_text(name);
        format!(
            "{{::kata_worker::{kind}, \"{owner}\", {name}, {is_static}, {is_private}, {parameters}, {call}, {error}}}"
        )
    }
}

impl<'a> TableBuilder<'a> {
    /// `body` is that of the entry's function.
    fn add_entry(&mut self, entry: Entry, declaration: &str, body: &str) {
        let index = self.rows.len();
        let render_registration =
            |entry| format!("static bool kata_entry{index} = ::kata_worker::register_entry({entry});");
        let call = if body.is_empty() { "nullptr".to_owned() } else { format!("[]() -> bool {{ {body} }}") };
        self.rows.push(Row {
            name: if matches!(entry.kind, "kClass" | "kBase") { String::new() } else { entry.name.to_owned() },
            code: format!("{declaration}{}", render_registration(entry.render_initializer(&call, "nullptr"))),
            fallback: render_registration(entry.render_initializer("nullptr", ERROR_PLACEHOLDER)),
        });
    }

    fn add_specialization(&mut self, path: &str, members: &str) {
        let code = format!("namespace kata_worker {{ template <> struct Reflection<{path}> {{ {members} }}; }}");
        self.rows.push(Row { code, ..Row::default() });
    }

    /// Describes each enum, and returns the classes.
    fn add_types(&mut self) -> Vec<Class<'a>> {
        let (mut classes, mut seen_names) = (Vec::new(), HashSet::new());
        for (file, definition) in
            self.unit.list_definitions().filter(|(_, candidate)| candidate.kind == DefinitionKind::Class)
        {
            let node = file.get_node(definition);
            let is_specialization = node.get_field("name").is_some_and(|name| name.kind() == "template_type");
            let is_reachable = node.scopes().all(is_class) && !is_specialization && node.get_field("body").is_some();
            let Some(scope) =
                Scope::new(node, &|index, name| choose_template_argument(self.task, self.unit, index, name))
                    .filter(|_| is_reachable)
            else {
                continue;
            };
            if !seen_names.insert(&definition.name) {
                continue;
            }
            if is_class(node) {
                self.should_include_headers |= scope.alias_declarations.contains("std::");
                classes.push(read_class(file, definition, scope));
                continue;
            }
            let path = format!("{}::{}", scope.format_path(), definition.name);
            let constants = node.descendants().filter(|child| child.kind() == "enumerator");
            let visitor_calls = constants.filter_map(|constant| constant.get_field_text("name"));
            let visitor_calls: Vec<_> =
                visitor_calls.map(|name| format!("kata_visitor(\"{name}\", {path}::{name}) || ")).collect();
            let members = format!(
                "static constexpr Size constant_count = {}; \
                 template <class KataVisitor> static bool find_constant(KataVisitor kata_visitor) {{ return {}false; }}",
                visitor_calls.len(),
                visitor_calls.concat()
            );
            self.add_specialization(&path, &members);
        }
        classes
    }

    fn add_members(&mut self, class: &Class, classes: &[Class]) {
        let (scope, owner, path) = (&class.scope, class.scope.get_owner(), class.scope.format_path());
        let receiver = format!("::kata_worker::get_receiver<{path}>()");
        let member_entry = Entry { owner, ..Entry::default() };
        let write_object = format!("return ::kata_worker::write_object({receiver}), true;");
        self.add_entry(Entry { kind: "kClass", name: owner, ..Entry::default() }, "", &write_object);
        for base in classes.iter().filter(|base| class.bases.iter().any(|name| name == base.scope.get_owner())) {
            let cast = format!("({}*)&{receiver}", base.scope.format_path());
            let entry = Entry { kind: "kBase", name: base.scope.get_owner(), ..member_entry };
            self.add_entry(entry, "", &format!("return ::kata_worker::get_receiver_address() = {cast};"));
        }
        for &Field { name, is_static, is_private, is_constant } in &class.fields {
            let variable = if is_static { format!("{path}::{name}") } else { format!("{receiver}.{name}") };
            let variable = if is_constant { format!("decltype({variable})({variable})") } else { variable };
            self.add_variable(Entry { name, is_static, is_private, ..member_entry }, &variable);
        }

        let constructor = Entry { kind: "kConstructor", name: owner, is_static: true, ..member_entry };
        let ancestors =
            list_ancestors(class, classes).into_iter().take(1 + usize::from(class.has_inherited_constructors));
        let mut has_constructor = false;
        for ancestor in ancestors {
            for (file, method) in
                ancestor.methods.iter().filter(|(_, method)| method.name == ancestor.scope.get_owner())
            {
                self.add_function(file, method, scope, constructor, &format!("::kata_worker::Constructor<{path}>()"));
                has_constructor = true;
            }
        }
        let is_copied = |symbol: &Symbol| {
            symbol.kind == SymbolKind::Constructor
                && normalize_name(&symbol.name) == normalize_name(owner)
                && symbol.parameters == [SymbolType::Object(symbol.name.clone())]
        };
        if self.task.symbols.iter().any(is_copied) {
            let body = format!(
                "return ::kata_worker::call_with_signature((void(*)(const {path}&))nullptr, ::kata_worker::Constructor<{path}>());"
            );
            self.add_entry(Entry { parameters: &[format!("const {owner}& other")], ..constructor }, "", &body);
        }
        if !has_constructor {
            let fields = class.fields.iter().filter(|field| !field.is_static);
            let parameters: Vec<_> = fields.map(|field| field.name.to_owned()).collect();
            let body = format!("return ::kata_worker::construct_aggregate<{path}>();");
            self.add_entry(Entry { parameters: &parameters, ..constructor }, "", &body);
        }
        for (file, method) in &class.methods {
            let name = method.name.replace(' ', "");
            let is_operator = method.name.starts_with("operator") && !name.ends_with(|c: char| c.is_alphanumeric());
            if name == owner || name.starts_with('~') || (is_operator && !matches!(&*name, "operator[]" | "operator()"))
            {
                continue;
            }
            let is_static = file.get_node(method).has_token("static");
            let callee = if is_static { format!("{path}::{name}") } else { format!("{receiver}.{name}") };
            let entry = Entry { kind: "kFunction", name: &name, is_static, ..member_entry };
            self.add_function(file, method, scope, entry, &format!("KATA_FORWARD({callee})"));
        }
        self.add_operators(owner, &path);
    }

    /// An operator may be a member, a friend, inherited or free, so the compiler decides whether the class has it.
    fn add_operators(&mut self, owner: &str, path: &str) {
        let operand_parameters = [format!("const {owner}& other")];
        let const_path = format!("const {path}");
        let operators = [
            ("==", [path, path], &operand_parameters[..]),
            ("<<", ["::std::ostream", path], &[]),
            ("=", [path, &const_path], &operand_parameters),
        ];
        for (operator, [left_type, right_type], parameters) in operators {
            let is_declared = self.unit.list_nodes().any(|node| {
                let is_match = node.text().ends_with(operator) || (operator == "==" && node.text().ends_with("<=>"));
                node.kind() == "operator_name" && is_match
            });
            // Assignment is implicit, and only steps use it.
            let is_needed = if operator == "=" { self.is_constructed_by_steps(owner) } else { is_declared };
            if !is_needed {
                continue;
            }
            let (index, name) = (self.rows.len(), format!("operator{operator}"));
            let entry = Entry { kind: "kFunction", owner, name: &name, parameters, ..Entry::default() };
            let operation = format!("kata_left {operator} kata_right");
            let code = format!(
                "static bool kata_entry{index} = ::kata_worker::register_operator<{left_type}, {right_type}>(\
                 [](auto&& kata_left, auto&& kata_right) -> decltype({operation}) {{ return {operation}; }}, {});",
                entry.render_initializer("nullptr", "nullptr")
            );
            self.rows.push(Row { code, ..Row::default() });
        }
    }

    fn is_constructed_by_steps(&self, class: &str) -> bool {
        let mut constructors = self.task.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Constructor);
        constructors.any(|symbol| normalize_name(&symbol.name) == normalize_name(class))
    }

    fn add_variable(&mut self, entry: Entry, variable: &str) {
        let omit_if_private = |body: String| if entry.is_private { String::new() } else { body };
        let getter = omit_if_private(format!("return ::kata_worker::write_value({variable}), true;"));
        self.add_entry(Entry { kind: "kGetter", ..entry }, "", &getter);
        let setter = omit_if_private(format!("return ::kata_worker::assign_argument({variable});"));
        self.add_entry(Entry { kind: "kSetter", parameters: &[entry.name.to_owned()], ..entry }, "", &setter);
    }

    fn add_function(&mut self, file: &SourceFile, function: &Definition, scope: &Scope, entry: Entry, callee: &str) {
        let Some(declarator) = find_function_declarator(file, function) else { return };
        let (node, parameters) = (file.get_node(function), list_parameters(declarator));
        let Some(types) = self.resolve_generics(node, &function.name, &parameters) else { return };
        let entry = Entry { parameters: &parameters, is_private: is_private(node), ..entry };
        let (declaration, signature) = scope.declare_signature(self.rows.len(), &types);
        let path = scope.format_path();
        let guard = if entry.is_static { String::new() } else { format!("::kata_worker::has_receiver<{path}>() && ") };
        self.add_entry(
            entry,
            &declaration,
            &format!("return {guard}::kata_worker::call_with_signature({signature}, {callee});"),
        );
        if entry.name == "operator[]"
            && node
                .get_field("declarator")
                .is_some_and(|outer_declarator| outer_declarator.kind() == "reference_declarator")
        {
            let (declaration, signature) = scope.declare_signature(self.rows.len(), &types);
            let parameters = [&parameters[..], &["the item".to_owned()]].concat();
            let body = format!("return ::kata_worker::assign_item<{path}>({signature});");
            self.add_entry(Entry { kind: "kSetter", parameters: &parameters, ..entry }, &declaration, &body);
        }
    }

    /// Gives each generic parameter the kata's type. `None` for a template that the kata does not call.
    fn resolve_generics(&mut self, node: Node, name: &str, parameters: &[String]) -> Option<Vec<String>> {
        let generics: Vec<_> =
            list_template_parameters(node).into_iter().map(|(name, _)| name).chain(["auto"]).collect();
        let resolve_parameter = |(index, parameter): (usize, &String)| {
            let mut words = parameter.split(|c: char| c.is_ascii() && !c.is_alphanumeric() && c != '_');
            if !words.any(|word| generics.contains(&word)) {
                return Some(parameter.clone());
            }
            let declared_type = self.list_parameter_types(name)?.get(index).map(format_type);
            let reference = if parameter.contains('&') && !parameter.contains("&&") { "&" } else { "" };
            Some(declared_type.map_or("decltype(nullptr)".to_owned(), |declared_type| declared_type + reference))
        };
        let types: Vec<_> = parameters.iter().enumerate().map(resolve_parameter).collect::<Option<_>>()?;
        self.should_include_headers |= types != parameters;
        Some(types)
    }

    fn list_parameter_types(&self, name: &str) -> Option<Vec<Type>> {
        if let Some(function) = self.task.function.filter(|function| function.name == name) {
            return Some(function.parameters.iter().map(|(_, ty)| ty.clone()).collect());
        }
        let name = normalize_name(name);
        let symbol = self.task.symbols.iter().find(|symbol| normalize_name(&symbol.name) == name)?;
        let get_type = |ty: &SymbolType| if let SymbolType::Value(ty) = ty { ty.clone() } else { Type::Any };
        Some(symbol.parameters.iter().map(get_type).collect())
    }

    fn add_globals(&mut self, function_names: &[String]) {
        let target = self.task.function.filter(|_| self.task.symbols.is_empty());
        let is_called = |name: String| {
            target.is_none_or(|target| normalize_name(&target.name) == name || function_names.contains(&name))
        };
        let mut functions = Vec::new();
        for (file, function) in
            self.unit.list_functions().into_iter().filter(|(_, function)| is_called(normalize_name(&function.name)))
        {
            let Some(declarator) = find_function_declarator(file, function) else { continue };
            // A macro or an `#ifdef` around a brace can make a function look nested, so its classes are ignored.
            let namespaces = Scope::new(declarator, &|_, _| String::new()).unwrap_or_default().namespaces;
            let qualifiers = declarator.get_field("declarator").map(split_name).unwrap_or_default();
            let namespaces = [&namespaces, &qualifiers[..qualifiers.len().saturating_sub(1)]].concat();
            if !function.name.starts_with("operator") || function.name.ends_with(char::is_alphanumeric) {
                functions.push((file, function, Scope { namespaces, ..Scope::default() }));
            }
        }
        functions.sort_by_key(|(_, _, scope)| scope.namespaces.len());
        for (file, function, scope) in functions {
            let entry = Entry { kind: "kFunction", name: &function.name, is_static: true, ..Entry::default() };
            self.add_function(
                file,
                function,
                &scope,
                entry,
                &format!("KATA_FORWARD({}::{})", scope.format_path(), function.name),
            );
        }
        // Only steps can name a variable.
        for (file, variable) in self.unit.list_definitions().filter(|_| self.task.function.is_none()) {
            let node = file.get_node(variable);
            if variable.kind == DefinitionKind::Variable && variable.owner.is_none() && node.kind() == "declaration" {
                let path = Scope::new(node, &|_, _| String::new()).unwrap_or_default().format_path();
                let entry = Entry { name: &variable.name, is_static: true, ..Entry::default() };
                self.add_variable(entry, &format!("{path}::{}", variable.name));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::languages::c::grammar::CPP_GRAMMAR;
    use crate::model::File;
    use crate::model::{Signature, arbitrary};

    proptest! {
        #![proptest_config(arbitrary::create_seeded_config())]

        #[test]
        fn any_text_gets_a_table(text in r#"(int f\(|\) \{|namespace |class |template|auto |é|::|<|>|,|=|\{|\}|;|"|\n| ){0,30}"#) {
            let main = File { path: "f.cpp".to_owned(), bytes: text.as_bytes().into() };
            let main = SourceFile::new(&main, &CPP_GRAMMAR, false);
            let function = Signature { name: "f".to_owned(), parameters: Vec::new(), required_parameter_count: 0, return_type: Type::Any };
            let task = Task { files: &[], sources: &[], main: &main, function: Some(&function), target: &crate::model::Target::Program, symbols: &[], settings: &Default::default(), memory_mib: 1, teacher_paths: &[] };
            let rows = build_table(&task, &TranslationUnit::new(&task), &[]).rows;
            prop_assert!(rows.iter().filter(|row| row.name == "f").count() <= text.matches("f(").count());
        }
    }
}
