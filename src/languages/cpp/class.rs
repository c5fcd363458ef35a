//! The fields, bases and methods of a C++ class.

use super::scope::{Scope, is_private};
use crate::binding::{NODE_KINDS, NodeField, VALUE_NAME, find_node_shape};
use crate::languages::c::outline::split_name;
use crate::languages::c::unit::TranslationUnit;
use crate::source::{Definition, DefinitionKind, Node, SourceFile};

#[derive(Debug)]
pub struct Field<'a> {
    pub name: &'a str,
    pub is_static: bool,
    pub is_private: bool,
    /// A `static const` number, which may have no address.
    pub is_constant: bool,
}

#[derive(Debug)]
pub struct Class<'a> {
    pub scope: Scope<'a>,
    pub fields: Vec<Field<'a>>,
    pub bases: &'a [String],
    /// Its methods and constructors, as its body declares them.
    pub methods: Vec<(&'a SourceFile, &'a Definition)>,
    pub has_inherited_constructors: bool,
}

pub fn read_class<'a>(file: &'a SourceFile, class: &'a Definition, scope: Scope<'a>) -> Class<'a> {
    let node = file.get_node(class);
    let is_member = |definition: &&Definition| {
        definition.owner.is_some()
            && file.get_node(definition).scope().is_some_and(|scope| scope.index() == node.index())
    };
    let list_members = || file.get_outline().definitions.iter().filter(is_member);
    let fields = list_members().filter(|member| member.kind == DefinitionKind::Variable).map(|field| {
        let declaration = file.get_node(field);
        let is_static = declaration.has_token("static");
        let is_scalar = declaration.get_node(field.name_node_index).parent_kind() == "field_declaration";
        let is_constant = is_static && is_scalar && declaration.has_token("const") && declaration.has_token("=");
        Field { name: &field.name, is_static, is_private: is_private(declaration), is_constant }
    });
    let is_constructor_using = |child: Node| {
        child.kind() == "using_declaration" && matches!(split_name(child)[..], [.., class, name] if class == name)
    };
    Class {
        scope,
        fields: fields.collect(),
        bases: &class.bases,
        methods: list_members().filter(|member| member.arity.is_some()).map(|method| (file, method)).collect(),
        has_inherited_constructors: node
            .get_field("body")
            .into_iter()
            .flat_map(Node::children)
            .any(is_constructor_using),
    }
}

/// `class`, its first base, that one's first base, and so on.
pub fn list_ancestors<'a, 'b>(class: &'b Class<'a>, classes: &'b [Class<'a>]) -> Vec<&'b Class<'a>> {
    let find_base = |class: &&Class| {
        classes.iter().find(|base| class.bases.first().is_some_and(|name| name == base.scope.get_owner()))
    };
    std::iter::successors(Some(class), find_base).take(classes.len()).collect()
}

fn is_smart_pointer(ty: &str) -> bool {
    ty.split('<')
        .next()
        .is_some_and(|name| ["unique_ptr", "shared_ptr"].contains(&name.trim_start_matches("std::").trim()))
}

/// The members of the class's specialization of `kata_worker::Reflection`.
pub fn render_reflection(class: &Class, classes: &[Class], unit: &TranslationUnit) -> String {
    let mut fields: Vec<&Field> = Vec::new();
    for ancestor in list_ancestors(class, classes).into_iter().rev() {
        fields.retain(|field| ancestor.fields.iter().all(|ancestor_field| ancestor_field.name != field.name));
        fields.extend(ancestor.fields.iter().filter(|field| !field.is_static));
    }
    let visitor_calls: String =
        fields.iter().map(|Field { name, .. }| format!("kata_visitor(\"{name}\", kata_object.{name}) && ")).collect();
    let mut members = format!(
        "static constexpr const char* name = \"{}\"; static constexpr Size field_count = {}; \
             static constexpr bool has_only_public_fields = {}; template <class KataObject, class KataVisitor> \
             static bool visit_fields(KataObject& kata_object, KataVisitor kata_visitor) {{ return {visitor_calls}true; }}",
        class.scope.get_owner(),
        fields.len(),
        !fields.is_empty() && fields.iter().all(|field| !field.is_private),
    );
    let is_link = |name: &str| {
        let is_own_pointer = |(file, definition): (&SourceFile, &Definition)| {
            let declaration = file.get_node(definition);
            definition.name == name
                && definition.owner.as_deref() == Some(class.scope.get_owner())
                && (declaration.get_node(definition.name_node_index).parent_kind() == "pointer_declarator"
                    || declaration.get_field_text("type").is_some_and(is_smart_pointer))
                && declaration
                    .get_field("type")
                    .is_some_and(|ty| ty.tokens().any(|token| token.text() == class.scope.get_owner()))
        };
        let is_supplied = || name != VALUE_NAME && unit.is_class_missing(class.scope.get_owner());
        unit.list_definitions().any(is_own_pointer) || is_supplied()
    };
    let node_fields: Vec<_> =
        fields.iter().map(|field| NodeField { name: field.name, is_link: Some(is_link(field.name)) }).collect();
    if let Some(shape) = find_node_shape(&node_fields, &NODE_KINDS) {
        let (tag, payload) = (shape.get_tag(), fields[shape.value_index].name);
        let [first_link, last_link] =
            [0, shape.link_indices.len() - 1].map(|index| fields[shape.link_indices[index]].name);
        members += &format!(
            " static constexpr char shape = '{tag}'; template <class KataObject> \
                 static auto& get_payload(KataObject& kata_object) {{ return kata_object.{payload}; }} \
                 template <class KataObject> static auto& get_link(KataObject& kata_object, int kata_link) {{ \
                 return kata_link ? kata_object.{last_link} : kata_object.{first_link}; }}"
        );
    }
    members
}
