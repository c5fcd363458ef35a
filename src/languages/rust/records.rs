//! Table entries for a student's structs and enums: their conversions, fields and variants.

use super::entry::{Entry, Member, MemberKind, render_argument};
use super::generics::{bind_lifetimes, list_generics, substitute_generics};
use super::layout::list_attributes;
use crate::binding::{NODE_KINDS, NodeField, find_node_shape};
use crate::model::Container;
use crate::source::Node;

/// A struct, or one variant of an enum.
struct VariantLayout<'a> {
    /// Empty for a struct.
    variant: &'a str,
    /// Each field's name or index, and its type.
    fields: Vec<(String, Node<'a>)>,
}

fn list_variant_layouts(class: Node<'_>) -> Vec<VariantLayout<'_>> {
    if class.kind() == "struct_item" {
        return vec![VariantLayout { variant: "", fields: list_fields(class) }];
    }
    let variants = class.get_field("body").into_iter().flat_map(Node::named_children);
    variants
        .filter_map(|variant| {
            Some(VariantLayout { variant: variant.get_field_text("name")?, fields: list_fields(variant) })
        })
        .collect()
}

fn list_fields(item: Node<'_>) -> Vec<(String, Node<'_>)> {
    let Some(body) = item.get_field("body") else { return Vec::new() };
    let named_fields = body.named_children().filter(|field| field.kind() == "field_declaration");
    let named_fields =
        named_fields.filter_map(|field| Some((field.get_field_text("name")?.to_owned(), field.get_field("type")?)));
    named_fields.chain(body.list_fields("type").enumerate().map(|(index, ty)| (index.to_string(), ty))).collect()
}

/// `class` with `arguments` for its generics other than lifetimes.
pub fn render_class_type(class: Node, arguments: impl IntoIterator<Item = String>) -> String {
    let arguments: Vec<_> = bind_lifetimes(class).into_values().chain(arguments).collect();
    format!("{}::<{}>", class.get_field_text("name").unwrap_or_default(), arguments.join(", "))
}

pub fn build_conversions_entry(class: Node) -> Entry {
    let (name, lifetimes, variant_layouts) =
        (class.get_field_text("name").unwrap_or_default(), bind_lifetimes(class), list_variant_layouts(class));
    let generics: Vec<_> = list_generics(class).filter(|(name, _)| !lifetimes.contains_key(name)).collect();
    let render_declaration = |(_, generic): &(&str, Node)| {
        substitute_generics(generic.children().take_while(|part| part.text() != "="), &lifetimes) + ","
    };
    let type_parameters = generics.iter().filter(|(_, generic)| generic.kind() != "const_parameter");
    let clauses = class.find_child("where_clause").into_iter().flat_map(Node::named_children);
    let bounds = type_parameters.map(|(name, _)| format!("{name}: ::kata_worker::ToValue + ::kata_worker::FromValue,"));
    let bounds: String = bounds.chain(clauses.map(|clause| substitute_generics([clause], &lifetimes) + ",")).collect();
    let ty = render_class_type(class, generics.iter().map(|(name, _)| (*name).to_owned()));
    let header = format!("{name:?} [{}] {ty} [{bounds}]", generics.iter().map(render_declaration).collect::<String>());
    let render_variant = |VariantLayout { variant, fields }: &VariantLayout| {
        let render_field = |(index, (field, ty)): (usize, &(String, Node))| {
            let (name, ty) = (field.trim_start_matches("r#"), substitute_generics([*ty], &lifetimes));
            format!("{index} {name:?} {field} kata_field_{index}: {ty},")
        };
        let path = if variant.is_empty() { "Self".to_owned() } else { format!("Self::{variant}") };
        format!("{variant:?} [{path}] {{ {} }}", fields.iter().enumerate().map(render_field).collect::<String>())
    };
    let variants: String = variant_layouts.iter().map(render_variant).collect();
    let render_impl =
        |node_clause: &str| format!("::kata_worker::implement_record!({header} {node_clause} {variants});");
    let (record_impl, node_impl) =
        (render_impl(""), render_node_clause(name, &list_fields(class)).map(|clause| render_impl(&clause)));
    // If its fields cannot be converted, its methods can still be called.
    let opaque_impl = format!(
        "::kata_worker::implement_class!({header} false, |_instance| ::kata_worker::Value::Other({name:?}), |_value| ::std::option::Option::None);"
    );
    Entry::Conversions(node_impl.into_iter().chain([record_impl, opaque_impl]).collect())
}

/// The clause of `implement_record!` for a node, if `fields` are those of one.
fn render_node_clause(class_name: &str, fields: &[(String, Node)]) -> Option<String> {
    let classify_type = |ty: Node| {
        let has_token = |text: &str| ty.tokens().any(|token| token.text() == text);
        let is_recursive = has_token(class_name) || has_token("Self");
        let has_link_pointer =
            ty.tokens().next().is_some_and(|token| token.text() == "Option") && (has_token("Box") || has_token("Rc"));
        // Any other type may be an alias of a link.
        (is_recursive || ty.tokens().any(|token| token.kind() == "primitive_type"))
            .then_some(is_recursive && has_link_pointer)
    };
    let node_fields: Vec<_> = fields.iter().map(|(name, ty)| NodeField { name, is_link: classify_type(*ty) }).collect();
    let shape = find_node_shape(&node_fields, &NODE_KINDS)?;
    let functions =
        if shape.container == Container::Tree { "build_tree flatten_tree" } else { "build_list flatten_list" };
    let links =
        shape.link_indices.iter().enumerate().map(|(link_index, index)| format!("{} {link_index} ", fields[*index].0));
    let other_indices =
        (0..fields.len()).filter(|index| *index != shape.value_index && !shape.link_indices.contains(index));
    let other_fields: String = other_indices.map(|index| format!(" {}", fields[index].0)).collect();
    let (tag, payload) = (shape.get_tag(), &fields[shape.value_index].0);
    Some(format!("({tag:?} {functions} {payload} [{}]{other_fields})", links.collect::<String>()))
}

pub fn has_derive(class: Node, trait_name: &str) -> bool {
    let mut derives =
        list_attributes(class).filter(|attribute| attribute.tokens().any(|token| token.text() == "derive"));
    derives.any(|attribute| attribute.tokens().any(|token| token.text() == trait_name))
}

/// The members that the definition of `class` implies, the class itself first. `ty` instantiates it.
pub fn list_implied_members(class: Node, ty: &str, is_convertible: &dyn Fn(Node) -> bool) -> Vec<Member> {
    let owner = class.get_field_text("name").unwrap_or_default();
    let mut members = vec![Member::new(MemberKind::Class, ("", owner), 0, String::new())];
    members[0].set_unavailable_reason("the type has no `new` function");
    let (shared_receiver, mutable_receiver) =
        (render_argument(0, &format!("&{ty}")), render_argument(0, &format!("&mut {ty}")));
    for VariantLayout { variant, fields } in list_variant_layouts(class) {
        let field_initializers =
            fields.iter().enumerate().map(|(index, (field, _))| format!("{field}: {},", render_argument(index, "_")));
        let (field_initializers, field_count) = (field_initializers.collect::<String>(), fields.len());
        let is_constructible = fields.iter().all(|(_, field_type)| is_convertible(*field_type));
        if !variant.is_empty() {
            let kind = if fields.is_empty() { MemberKind::Constant } else { MemberKind::Function };
            let literal = format!("{ty}::{variant} {{ {field_initializers} }}");
            members.extend(is_constructible.then(|| Member::new(kind, (owner, variant), field_count, literal)));
            continue;
        }
        if is_constructible {
            members[0] =
                Member::new(MemberKind::Class, ("", owner), field_count, format!("{ty} {{ {field_initializers} }}"));
        }
        for (field, field_type) in &fields {
            members.push(Member::new(MemberKind::Getter, (owner, field), 1, format!("&{shared_receiver}.{field}")));
            let assignment = format!("{mutable_receiver}.{field} = {}", render_argument(1, "_"));
            members.extend(
                is_convertible(*field_type).then(|| Member::new(MemberKind::Setter, (owner, field), 2, assignment)),
            );
        }
    }
    let derived_members = [
        (
            "Default",
            Member::new(
                MemberKind::Function,
                (owner, "default"),
                0,
                format!("<{ty} as ::std::default::Default>::default()"),
            ),
        ),
        (
            "Clone",
            Member::new(
                MemberKind::Method,
                (owner, "clone"),
                1,
                format!("::std::clone::Clone::clone({shared_receiver})"),
            ),
        ),
        ("PartialEq", build_equality_member(owner, ty)),
    ];
    members.extend(derived_members.into_iter().filter(|(name, _)| has_derive(class, name)).map(|(_, member)| member));
    members
}

pub fn build_equality_member(owner: &str, ty: &str) -> Member {
    let [left, right] = [0, 1].map(|index| render_argument(index, &format!("&{ty}")));
    Member::new(MemberKind::Operator, (owner, "PartialEq"), 2, format!("{left} == {right}"))
}
