//! The table of members that the worker calls, generated from the syntax tree of a student's crate.
//!
//! It depends on the kata as little as possible, so that one cached build serves all the katas of a file.

use std::collections::{HashMap, HashSet};

use super::entry::{Entry, Member, MemberKind, render_argument};
use super::generics::{
    bind_impl, choose_argument_type, infer_class_arguments, list_generics, list_member_uses, list_parameter_types,
    substitute_generics,
};
use super::layout::Module;
use super::outline::{get_type_name, is_test_item};
use super::records::{build_conversions_entry, build_equality_member, list_implied_members, render_class_type};
use crate::languages::task::Task;
use crate::model::{SymbolType, Type};
use crate::source::Node;
use crate::text::normalize_name;

/// The standard library's types that the worker converts arguments to.
const STANDARD_TYPES: &str = "Arc BTreeMap BTreeSet BinaryHeap Box Cell HashMap HashSet LinkedList Mutex Option Rc RefCell \
                              Reverse Self String Vec VecDeque";
/// Traits whose methods no step calls by name.
const IMPLICIT_TRAITS: [&str; 6] = ["Debug", "Drop", "Hash", "Error", "Deref", "DerefMut"];
const UNSUPPORTED_PARAMETER_MESSAGE: &str = "a parameter has a type that a case cannot supply";

/// Which members to compile.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Coverage<'a> {
    /// Also those that the other katas use: the functions with these normalized names or, for steps, all members.
    Shared(&'a [String]),
    Minimal,
}

struct TableBuilder<'a> {
    task: &'a Task<'a>,
    coverage: Coverage<'a>,
    /// The structs, enums, aliases and traits, by name.
    types: HashMap<&'a str, Node<'a>>,
    /// The arguments of each generic struct and enum.
    class_arguments: HashMap<&'a str, Vec<String>>,
    /// The types that hold a `'static` reference.
    static_types: HashSet<&'a str>,
    /// Whether steps may use any member.
    has_steps: bool,
}

/// The `impl` block that a function belongs to.
#[derive(Clone, Copy, Default)]
struct Owner<'a> {
    name: &'a str,
    /// The prefix of a member's path.
    path: &'a str,
    block: Option<Node<'a>>,
}

/// The entries of each of `modules`, conversions first.
pub fn build_tables<'a>(task: &'a Task<'a>, modules: &[Module<'a>], coverage: Coverage<'a>) -> Vec<Vec<Entry>> {
    let builder =
        TableBuilder::new(task, &modules.iter().flat_map(|module| module.list_items()).collect::<Vec<_>>(), coverage);
    let build_table = |module: &Module<'a>| {
        let conversions = module.list_items().filter(|item| is_class(*item)).map(build_conversions_entry);
        let mut members: Vec<_> = module.list_items().flat_map(|item| builder.list_members(item)).collect();
        // An inherent method hides a trait's, so its entry must come first.
        members.sort_by_key(|(is_inherent, _)| !is_inherent);
        conversions.chain(members.into_iter().map(|(_, member)| Entry::Member(member))).collect()
    };
    modules.iter().map(build_table).collect()
}

fn is_class(item: Node) -> bool {
    matches!(item.kind(), "struct_item" | "enum_item")
}

fn get_name(item: Node<'_>) -> &str {
    item.get_field_text("name").unwrap_or_default()
}

fn list_body_items(item: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    item.get_field("body").into_iter().flat_map(Node::named_children).filter(|item| !is_test_item(*item))
}

impl<'a> TableBuilder<'a> {
    fn new(task: &'a Task<'a>, items: &[Node<'a>], coverage: Coverage<'a>) -> Self {
        let is_type = |item: &&Node| is_class(**item) || matches!(item.kind(), "type_item" | "trait_item");
        let types: HashMap<_, _> = items.iter().filter(is_type).map(|item| (get_name(*item), *item)).collect();
        let list_blocks = || items.iter().copied().filter(|item| item.kind() == "impl_item");
        let infer_arguments = |(name, class): (&&'a str, &Node)| {
            let class_blocks: Vec<_> =
                list_blocks().filter(|block| block.get_field("type").map(get_type_name) == Some(name)).collect();
            (*name, infer_class_arguments(*class, &class_blocks, task.symbols))
        };
        let mut static_types = HashSet::from(["static"]);
        while let Some((name, _)) = types.iter().find(|(name, item)| {
            !static_types.contains(*name) && item.tokens().any(|token| static_types.contains(token.text()))
        }) {
            static_types.insert(name);
        }
        let class_arguments = types.iter().filter(|(_, item)| is_class(**item)).map(infer_arguments).collect();
        let has_steps = task.function.is_none() || !task.symbols.is_empty();
        Self { task, coverage, types, class_arguments, static_types, has_steps }
    }

    /// Whether arguments are guaranteed to convert to `ty`, in which the generics of `scope` may occur.
    fn is_convertible(&self, ty: Node, scope: Option<Node>) -> bool {
        ty.descendants().all(|node| match node.kind() {
            "dynamic_type" | "abstract_type" | "function_type" | "pointer_type" => false,
            "type_identifier" => {
                self.types.get(node.text()).is_some_and(|item| item.kind() != "trait_item")
                    || STANDARD_TYPES.split_whitespace().any(|name| name == node.text())
                    || scope.into_iter().flat_map(list_generics).any(|(name, _)| name == node.text())
            }
            _ => true,
        })
    }

    fn mentions_static(&self, node: Node) -> bool {
        node.tokens().any(|token| self.static_types.contains(token.text()))
    }

    fn is_target(&self, name: &str) -> bool {
        self.task
            .function
            .is_some_and(|function| normalize_name(&function.name) == normalize_name(name.trim_start_matches("r#")))
    }

    /// Whether the target is a method of `class`, which must then be constructed.
    fn is_target_owner(&self, class: &str) -> bool {
        let mut definitions = self.task.main.get_outline().definitions.iter();
        class == "Solution"
            || definitions
                .any(|definition| definition.owner.as_deref() == Some(class) && self.is_target(&definition.name))
    }

    /// Each member of `item`, and whether it is not a trait's.
    fn list_members(&self, item: Node<'a>) -> Vec<(bool, Member)> {
        let members = match item.kind() {
            "function_item" if get_name(item) != "main" || self.is_target("main") => {
                vec![self.build_function_member(item, Owner::default())]
            }
            "const_item" | "static_item" if self.has_steps && get_name(item) != "_" => {
                let expression = format!("unsafe {{ &{} }}", get_name(item));
                vec![Member::new(MemberKind::Constant, ("", get_name(item)), 0, expression)]
            }
            "struct_item" | "enum_item" if self.has_steps || self.is_target_owner(get_name(item)) => {
                let ty = render_class_type(item, self.class_arguments.get(get_name(item)).cloned().unwrap_or_default());
                let mut members = list_implied_members(item, &ty, &|field| self.is_convertible(field, Some(item)));
                members.iter_mut().for_each(|member| member.can_retain_arguments = self.mentions_static(item));
                members
            }
            "impl_item" => self.list_impl_members(item),
            _ => Vec::new(),
        };
        members.into_iter().map(|member| (item.get_field("trait").is_none(), member)).collect()
    }

    fn list_impl_members(&self, block: Node<'a>) -> Vec<Member> {
        let Some(self_type) = block.get_field("type").filter(|ty| ty.kind() != "reference_type") else {
            return Vec::new();
        };
        let name = get_type_name(self_type);
        let substitution = bind_impl(block, self.class_arguments.get(name).map_or(&[], Vec::as_slice));
        let (ty, trait_node) = (substitute_generics([self_type], &substitution), block.get_field("trait"));
        let path = match trait_node {
            Some(trait_node) => format!("<{ty} as {}>::", substitute_generics([trait_node], &substitution)),
            None => format!("<{ty}>::"),
        };
        let trait_name = trait_node.map_or("", get_type_name);
        let operator = |parameter_count, expression| {
            Member::new(MemberKind::Operator, (name, trait_name), parameter_count, expression)
        };
        let [receiver, index, item] = [0, 1, 2].map(|index| render_argument(index, "_"));
        let operator = match trait_name {
            _ if self.types.contains_key(trait_name) => None,
            _ if IMPLICIT_TRAITS.contains(&trait_name) => return Vec::new(),
            "Display" => Some(operator(1, format!("<{ty} as ::std::string::ToString>::to_string({receiver})"))),
            "PartialEq" => Some(build_equality_member(name, &ty)),
            "Index" => Some(operator(2, format!("{path}index({receiver}, {index})"))),
            "IndexMut" => Some(operator(3, format!("*{path}index_mut({receiver}, {index}) = {item}"))),
            _ => None,
        };
        if let Some(operator) = operator {
            return Vec::from_iter(self.has_steps.then_some(operator));
        }
        let default_items = self.types.get(trait_name).into_iter().flat_map(|definition| list_body_items(*definition));
        let default_items =
            default_items.filter(|item| list_body_items(block).all(|impl_item| get_name(impl_item) != get_name(*item)));
        let build_member = |item: Node<'a>| match item.kind() {
            "function_item" => Some(self.build_function_member(item, Owner { name, path: &path, block: Some(block) })),
            "const_item" if self.has_steps => {
                Some(Member::new(MemberKind::Constant, (name, get_name(item)), 0, format!("{path}{}", get_name(item))))
            }
            _ => None,
        };
        list_body_items(block).chain(default_items).filter_map(build_member).collect()
    }

    fn build_function_member(&self, function: Node, owner: Owner) -> Member {
        let (name, parameter_types) = (get_name(function), list_parameter_types(function).collect::<Vec<_>>());
        let mut parameters = function.get_field("parameters").into_iter().flat_map(Node::named_children);
        let receiver = parameters.find(|parameter| {
            parameter.kind() == "self_parameter" || parameter.get_field_text("pattern") == Some("self")
        });
        let (is_target, symbol_uses) = (self.is_target(name), list_member_uses(self.task.symbols, owner.name, name));
        let get_used_type = |index: usize| {
            let declared_parameter =
                self.task.function.filter(|_| is_target).and_then(|function| function.parameters.get(index));
            let used_type = symbol_uses.iter().find_map(|symbol| symbol.parameters.get(index).cloned());
            declared_parameter
                .map(|(_, ty)| SymbolType::Value(ty.clone()))
                .or(used_type)
                .unwrap_or(SymbolType::Value(Type::Any))
        };
        let argument_types = parameter_types
            .iter()
            .enumerate()
            .map(|(index, ty)| choose_argument_type(function, *ty, &get_used_type(index)));
        let argument_types: Vec<_> = receiver.map(|_| None).into_iter().chain(argument_types).collect();
        let arguments =
            argument_types.iter().enumerate().map(|(index, ty)| render_argument(index, ty.as_deref().unwrap_or("_")));
        let call = format!("{}{name}({})", owner.path, arguments.collect::<Vec<_>>().join(", "));
        let is_unsafe =
            function.find_child("function_modifiers").is_some_and(|modifiers| modifiers.has_token("unsafe"));
        let kind = if receiver.is_some() { MemberKind::Method } else { MemberKind::Function };
        let mut member = Member::new(
            kind,
            (owner.name, name),
            argument_types.len(),
            if is_unsafe { format!("unsafe {{ {call} }}") } else { call },
        );
        let bounds = function.get_field("type_parameters").into_iter().chain(function.find_child("where_clause"));
        member.can_retain_arguments =
            parameter_types.iter().copied().chain(bounds).chain(receiver).any(|node| self.mentions_static(node));
        let is_convertible = parameter_types.iter().all(|ty| self.is_convertible(*ty, owner.block));
        let is_constructor = matches!(name, "new" | "default") && self.is_target_owner(owner.name);
        let is_likely_used = match self.coverage {
            Coverage::Minimal => false,
            Coverage::Shared(_) if self.has_steps => {
                let is_callback = |token: Node| matches!(token.text(), "dyn" | "fn" | "Fn" | "FnMut" | "FnOnce");
                let signature_nodes = function
                    .children()
                    .take_while(|part| part.field_name() != "return_type" && part.field_name() != "body");
                is_convertible
                    || argument_types.iter().any(Option::is_some)
                        && !signature_nodes.filter(|part| part.is_named()).flat_map(Node::tokens).any(is_callback)
            }
            Coverage::Shared(names) => {
                is_convertible && matches!(owner.name, "" | "Solution") && names.contains(&normalize_name(name))
            }
        };
        if !is_target && symbol_uses.is_empty() && !is_constructor && !is_likely_used {
            member.set_unavailable_reason(UNSUPPORTED_PARAMETER_MESSAGE);
        }
        member
    }
}
