//! The table of a C solution's functions, variables and types. `worker/kata_c_table.h` declares its structs.

use super::class::{ClassMember, find_class_member};
use super::outline::{find_class_name, find_declared_name};
use super::signature::{CSignature, Parameter, TypeKind, Usage};
use super::table::{C_TABLE_HEADER, ERROR_PLACEHOLDER, Row, Table, quote_text};
use super::unit::{TranslationUnit, find_function_declarator};
use crate::binding::{NODE_KINDS, NodeKind};
use crate::languages::task::Task;
use crate::model::Type;
use crate::source::{Definition, DefinitionKind, Node, SourceFile};

const MAX_TYPEDEF_DEPTH: usize = 20;

#[derive(Debug, Clone)]
enum CType {
    /// A type that the compiler classifies, by its spelling.
    Scalar(String),
    /// A struct or an enum, by its index in [`TableBuilder::compounds`].
    Compound(usize),
    /// A struct without a visible definition, by its tag.
    Incomplete(String),
    Pointer(Box<CType>),
    /// With the expression for its length.
    Array(Box<CType>, String),
}

/// A struct or an enum.
#[derive(Debug)]
struct CompoundType<'a> {
    name: &'a str,
    spelling: String,
    /// `None` for a node type that the prelude supplies.
    body: Option<Node<'a>>,
}

impl CType {
    /// The length of each array, outermost first.
    fn list_dimensions(&self) -> Vec<String> {
        match self {
            Self::Array(item, length) => [vec![length.clone()], item.list_dimensions()].concat(),
            Self::Pointer(item) if matches!(**item, Self::Array(..)) => {
                [vec![String::new()], item.list_dimensions()].concat()
            }
            _ => Vec::new(),
        }
    }

    /// The type of a parameter that is declared so. A row whose length is one of `parameter_names` loses it.
    fn decay_parameter(self, parameter_names: &[&str]) -> Self {
        let (Self::Array(item, _) | Self::Pointer(item)) = self else { return self };
        Self::Pointer(Box::new(match *item {
            Self::Array(cell, length) if parameter_names.contains(&length.as_str()) => Self::Array(cell, String::new()),
            item => item,
        }))
    }
}

impl CompoundType<'_> {
    fn is_enum(&self) -> bool {
        self.body.is_some_and(|body| body.kind() == "enumerator_list")
    }
}

#[derive(Debug)]
struct TableBuilder<'a> {
    compounds: Vec<CompoundType<'a>>,
    /// The declarator of each typedef.
    typedefs: Vec<Node<'a>>,
    rows: Vec<Row>,
}

pub fn build_table(task: &Task, unit: &TranslationUnit) -> Table<'static> {
    let typedefs = unit.list_nodes().filter(|node| node.kind() == "type_definition");
    let mut builder = TableBuilder {
        compounds: unit.list_nodes().filter_map(read_compound).collect(),
        typedefs: typedefs.flat_map(|node| node.list_fields("declarator")).collect(),
        rows: Vec::new(),
    };
    let mut prelude = format!("#include \"{}\"\n", C_TABLE_HEADER.0);
    let mut supplied_fields = Vec::new();
    for NodeKind { container, class_name: name, link_names: links } in NODE_KINDS {
        if unit.is_class_missing(name) {
            let build_scalar = |spelling: &str| CType::Scalar(spelling.to_owned());
            let (spelling, payload_type) = match task.find_node_item_type(container) {
                Some(Type::Float) => ("double", build_scalar("double")),
                Some(Type::Str) => ("char *", CType::Pointer(build_scalar("char").into())),
                _ => ("int", build_scalar("int")),
            };
            let fields: String = links.iter().map(|link| format!("struct {name} *{link}; ")).collect();
            prelude += &format!("typedef struct {name} {{ {spelling} val; {fields}}} {name};\n");
            let pointer = CType::Pointer(CType::Compound(builder.compounds.len()).into());
            let links = links.iter().map(|link| (*link, pointer.clone()));
            supplied_fields.push([("val", payload_type)].into_iter().chain(links).collect());
            builder.compounds.push(CompoundType { name, spelling: format!("struct {name}"), body: None });
        }
    }
    builder.add_compounds(supplied_fields);
    for (file, function) in unit.list_functions() {
        builder.add_function(task, file, function);
    }
    for (file, variable) in unit.list_definitions().filter(|_| task.function.is_none()) {
        builder.add_variable(file, variable);
    }
    Table { headers: &[C_TABLE_HEADER], prelude, rows: builder.rows }
}

fn read_compound(node: Node<'_>) -> Option<CompoundType<'_>> {
    let keyword = node.kind().strip_suffix("_specifier").filter(|keyword| matches!(*keyword, "struct" | "enum"))?;
    let (body, name) = (node.get_field("body")?, find_class_name(node)?);
    let spelling = match name.parent_kind() {
        "type_definition" => name.text().to_owned(),
        "pointer_declarator" => format!("__typeof__(*({})0)", name.text()),
        _ => format!("{keyword} {}", name.text()),
    };
    Some(CompoundType { name: name.text(), spelling, body: Some(body) })
}

impl<'a> TableBuilder<'a> {
    /// The type that `declarator` gives its name. For a function, that is the type of its result.
    fn resolve_type(&self, declaration: Node, declarator: Option<Node>, depth: usize) -> CType {
        let mut ty = declaration
            .get_field("type")
            .map_or(CType::Scalar("int".to_owned()), |specifier| self.resolve_specifier(specifier, depth));
        let is_declarator = |node: &Node<'_>| node.kind().ends_with("_declarator");
        let mut next_node = declarator;
        while let Some(node) = next_node.filter(is_declarator) {
            ty = match node.kind().trim_start_matches("abstract_") {
                "pointer_declarator" => CType::Pointer(ty.into()),
                "array_declarator" => CType::Array(ty.into(), Node::join_tokens(node.get_field("size"))),
                "function_declarator" if declaration.kind() == "parameter_declaration" || depth > 0 => {
                    CType::Scalar("void".to_owned())
                }
                _ => ty,
            };
            next_node = node
                .get_field("declarator")
                .or_else(|| node.named_children().next().filter(|_| node.kind().contains("parenthesized")));
        }
        ty
    }

    fn resolve_specifier(&self, specifier: Node, depth: usize) -> CType {
        let is_tagged = matches!(specifier.kind(), "struct_specifier" | "enum_specifier");
        let name = if is_tagged { find_class_name(specifier).map_or("", Node::text) } else { specifier.text() };
        let has_name = |declarator: &&Node| {
            find_declared_name(**declarator).is_some_and(|declared_name| declared_name.text() == name)
        };
        if let Some(declarator) =
            self.typedefs.iter().find(has_name).filter(|_| !is_tagged && depth < MAX_TYPEDEF_DEPTH)
            && let Some(typedef) = declarator.parent()
        {
            return self.resolve_type(typedef, Some(*declarator), depth + 1);
        }
        match self.compounds.iter().position(|compound| compound.name == name) {
            Some(index) => CType::Compound(index),
            None if is_tagged => CType::Incomplete(name.to_owned()),
            None => CType::Scalar(Node::join_tokens([specifier])),
        }
    }

    fn classify_type(&self, ty: &CType) -> TypeKind {
        match ty {
            CType::Scalar(spelling) => TypeKind::from_spelling(spelling),
            CType::Compound(index) if self.compounds[*index].is_enum() => TypeKind::Enum,
            CType::Compound(_) | CType::Incomplete(_) => TypeKind::Struct,
            CType::Pointer(item) | CType::Array(item, _) => TypeKind::Pointer(self.classify_type(item).into()),
        }
    }

    /// The struct that `ty` is, or points to.
    fn find_struct_name(&self, ty: &CType) -> Option<String> {
        match ty {
            CType::Compound(index) => Some(&self.compounds[*index])
                .filter(|compound| !compound.is_enum())
                .map(|compound| compound.name.to_owned()),
            CType::Incomplete(name) => Some(name.clone()),
            CType::Pointer(item) => self.find_struct_name(item),
            _ => None,
        }
    }

    /// A type that C converts implicitly to `ty`.
    fn format_storage_type(&self, ty: &CType) -> String {
        match ty {
            CType::Scalar(spelling) => spelling.clone(),
            CType::Compound(index) => self.compounds[*index].spelling.clone(),
            CType::Incomplete(_) => "char".to_owned(),
            CType::Pointer(_) => "void *".to_owned(),
            CType::Array(item, length) => {
                let length = if length.is_empty() { "0" } else { length };
                format!("__typeof__(__typeof__({})[{length}])", self.format_storage_type(item))
            }
        }
    }

    /// A constant expression for a pointer to the `kata_type`.
    fn format_descriptor(&self, ty: &CType) -> String {
        let storage_type = self.format_storage_type(ty);
        let fields = match ty {
            CType::Compound(index) => return format!("&kata_type{index}"),
            CType::Scalar(name) => format!("KATA_KIND({name}), sizeof({name}), {}", quote_text(name)),
            CType::Incomplete(name) => format!("kata_struct, 1, \"{name}\", 0, (const struct kata_member[]){{{{0}}}}"),
            CType::Pointer(item) => format!("kata_pointer, sizeof(void *), \"\", {}", self.format_descriptor(item)),
            CType::Array(item, _) => {
                format!("kata_array, sizeof({storage_type}), \"\", {}", self.format_descriptor(item))
            }
        };
        format!("&(const struct kata_type){{{fields}}}")
    }

    /// `supplied_fields` holds the fields of each compound without a body.
    fn add_compounds(&mut self, supplied_fields: Vec<Vec<(&'a str, CType)>>) {
        let declarations =
            (0..self.compounds.len()).map(|index| format!("static const struct kata_type kata_type{index}; "));
        self.rows.push(Row { code: declarations.collect(), ..Row::default() });
        let mut supplied_fields = supplied_fields.into_iter();
        for (index, compound @ CompoundType { name, spelling, body }) in self.compounds.iter().enumerate() {
            let list_children = || body.iter().flat_map(|body| body.named_children());
            let read_field = |declarator: Node<'a>| {
                Some((
                    find_declared_name(declarator)?.text(),
                    self.resolve_type(declarator.parent()?, Some(declarator), 1),
                ))
            };
            let fields: Vec<_> = match body {
                Some(_) => {
                    list_children().flat_map(|field| field.list_fields("declarator")).filter_map(read_field).collect()
                }
                None => supplied_fields.next().unwrap_or_default(),
            };
            let fields = fields.iter().map(|(field, ty)| {
                format!("{{\"{field}\", {}, __builtin_offsetof({spelling}, {field})}}, ", self.format_descriptor(ty))
            });
            let constants = list_children().filter_map(|child| child.get_field_text("name"));
            let members: String = fields.chain(constants.map(|name| format!("{{\"{name}\", 0, {name}}}, "))).collect();
            let kind = if compound.is_enum() { "kata_enum" } else { "kata_struct" };
            let render_definition =
                |fields: String| format!("static const struct kata_type kata_type{index} = {{{fields}}};");
            self.rows.push(Row {
                name: String::new(),
                code: render_definition(format!(
                    "{kind}, sizeof({spelling}), \"{name}\", 0, (const struct kata_member[]){{{members}{{0}}}}"
                )),
                fallback: render_definition(format!("kata_opaque, sizeof({spelling}), \"{name}\"")),
            });
        }
    }

    /// `fields` are those of a `kata_function` from its result on.
    fn add_entry(&mut self, name: &str, parameters: &str, thunk: &str, fields: &str) {
        let (entry_name, parameters) = (format!("kata_entry{}", self.rows.len()), quote_text(parameters));
        let render_definition = |trailing_fields: &str| {
            format!(
                "static const struct kata_function {entry_name} = {{\"{name}\", {parameters}, {trailing_fields}}}; KATA_REGISTER({entry_name})"
            )
        };
        let code = format!("{thunk}{}", render_definition(&format!("0, {fields}")));
        self.rows.push(Row { name: name.to_owned(), code, fallback: render_definition(ERROR_PLACEHOLDER) });
    }

    fn add_function<'f>(&mut self, task: &Task, file: &'f SourceFile, function: &Definition) {
        let Some(parameter_list) = find_function_declarator(file, function)
            .and_then(|function_declarator| function_declarator.get_field("parameters"))
        else {
            return;
        };
        let (node, mut parameter_texts, mut descriptors) = (file.get_node(function), String::new(), String::new());
        let (mut arguments, mut parameters, mut struct_names) = (Vec::new(), Vec::new(), Vec::new());
        let declarations: Vec<_> = parameter_list
            .children()
            .filter(|child| child.kind() == "parameter_declaration" && child.text() != "void")
            .collect();
        let get_name = |declaration: &Node<'f>| {
            declaration.get_field("declarator").and_then(find_declared_name).map_or("", Node::text)
        };
        let names: Vec<_> = declarations.iter().map(get_name).collect();
        for (declaration, name) in declarations.into_iter().zip(&names) {
            let ty = self.resolve_type(declaration, declaration.get_field("declarator"), 0);
            let (dimensions, ty) = (ty.list_dimensions(), ty.decay_parameter(&names));
            parameter_texts += &(Node::join_tokens([declaration]) + "\n");
            descriptors += &(self.format_descriptor(&ty) + ", ");
            arguments.push(format!("*({} *)kata_arguments[{}]", self.format_storage_type(&ty), arguments.len()));
            struct_names.push(self.find_struct_name(&ty));
            parameters.push(Parameter {
                name: (*name).to_owned(),
                kind: self.classify_type(&ty),
                is_const: declaration.children().any(|child| child.text() == "const"),
                dimensions,
                usage: Usage::from_body(node.get_field("body"), name),
            });
        }
        let return_type = self.resolve_type(node, node.get_field("declarator"), 0);
        let call = format!("{}({})", function.name, arguments.join(", "));
        let body = match &return_type {
            CType::Scalar(name) if name == "void" => format!("{call};"),
            _ => format!(
                "__auto_type kata_value = {call}; __builtin_memcpy(kata_result, &kata_value, sizeof kata_value);"
            ),
        };
        let signature =
            CSignature { name: function.name.clone(), result: self.classify_type(&return_type), parameters };
        let plain_function =
            ClassMember { kind: "kata_plain", owner: String::new(), name: function.name.clone(), receiver_count: 0 };
        let class_member = find_class_member(task, &signature, struct_names.first().and_then(Option::as_deref));
        for ClassMember { kind, owner, name, receiver_count } in [plain_function].into_iter().chain(class_member) {
            let thunk_name = format!("kata_entry{}_call", self.rows.len());
            let thunk = format!("static void {thunk_name}(void **kata_arguments, void *kata_result) {{ {body} }} ");
            let fields = format!(
                "{}, (const struct kata_type *const[]){{{descriptors}0}}, {thunk_name}, 0, {}, {kind}, \"{owner}\"",
                self.format_descriptor(&return_type),
                quote_text(
                    &serde_json::to_string(&CSignature { name: name.clone(), ..signature.clone() }).unwrap_or_default()
                )
            );
            self.add_entry(
                &name,
                &parameter_texts.split_inclusive('\n').skip(receiver_count).collect::<String>(),
                &thunk,
                &fields,
            );
        }
    }

    fn add_variable(&mut self, file: &SourceFile, variable: &Definition) {
        let node = file.get_node(variable);
        if variable.kind != DefinitionKind::Variable || variable.owner.is_some() || node.kind() != "declaration" {
            return;
        }
        let declarator = node
            .list_fields("declarator")
            .find(|candidate| candidate.index_range().contains(&variable.name_node_index));
        let ty = match self.resolve_type(node, declarator, 1) {
            CType::Array(item, _) => CType::Array(item, format!("sizeof {0} / sizeof *{0}", variable.name)),
            ty => ty,
        };
        let is_mutable = u8::from(variable.is_mutable_global);
        let fields =
            format!("{}, 0, 0, &{}, 0, kata_plain, 0, {is_mutable}", self.format_descriptor(&ty), variable.name);
        self.add_entry(&variable.name, "", "", &fields);
    }
}
