//! How the generated table names a C++ definition, and the types of its parameters.

use crate::languages::c::outline::{find_class_name, is_class};
use crate::source::Node;

/// The namespaces and classes around a definition.
#[derive(Debug, Clone, Default)]
pub struct Scope<'a> {
    /// Outermost first. An unnamed one is empty.
    pub namespaces: Vec<&'a str>,
    /// Outermost first, with template arguments.
    pub classes: Vec<String>,
    /// A `using` declaration for each type parameter of the classes.
    pub alias_declarations: String,
    /// Whether the innermost class can be derived from.
    pub is_derivable: bool,
}

impl<'a> Scope<'a> {
    /// The scope inside `node`. A class template gets `choose_argument` of each parameter without a default.
    pub fn new(node: Node<'a>, choose_argument: &dyn Fn(usize, &str) -> String) -> Option<Self> {
        let mut scope = Self::default();
        for ancestor in node.ancestors().collect::<Vec<_>>().into_iter().rev().chain([node]) {
            if ancestor.kind() == "namespace_definition" {
                scope.namespaces.push(ancestor.get_field_text("name").unwrap_or_default());
            } else if is_class(ancestor) && ancestor.get_field("body").is_some() {
                let (mut name, parameters) =
                    (find_class_name(ancestor)?.text().to_owned(), list_template_parameters(ancestor));
                if !parameters.is_empty() {
                    let required_count = parameters.iter().filter(|(_, has_default)| !has_default).count().max(1);
                    let names = parameters[..required_count].iter().map(|(name, _)| *name);
                    let arguments: Vec<_> =
                        names.clone().enumerate().map(|(index, name)| choose_argument(index, name)).collect();
                    name += &format!("<{}>", arguments.join(", "));
                    scope
                        .alias_declarations
                        .extend(names.zip(&arguments).map(|(name, ty)| format!("using {name} = {ty}; ")));
                }
                scope.classes.push(name);
                scope.is_derivable = !ancestor.has_token("final") && ancestor.kind() != "union_specifier";
            }
        }
        Some(scope)
    }

    fn format_namespace(&self) -> String {
        self.namespaces.iter().filter(|name| !name.is_empty()).map(|name| format!("::{name}")).collect()
    }

    /// The qualified name of the innermost class, or else of the namespace.
    pub fn format_path(&self) -> String {
        self.format_namespace() + &self.classes.iter().map(|name| format!("::{name}")).collect::<String>()
    }

    /// The innermost class's name without template arguments, or an empty string.
    pub fn get_owner(&self) -> &str {
        self.classes.last().and_then(|name| name.split('<').next()).unwrap_or_default()
    }

    /// A declaration of a function type with `parameters`, and an expression for a null pointer to that type. It is
    /// declared inside this scope, so that the names of the parameters' types mean the same as in the definition.
    pub fn declare_signature(&self, index: usize, parameters: &[String]) -> (String, String) {
        let namespace_prefix: String = self.namespaces.iter().map(|name| format!("namespace {name} {{ ")).collect();
        let base_clause = if self.is_derivable { format!(": {}", self.format_path()) } else { String::new() };
        // The names of the enclosing class are also visible in a nested class.
        let outer_classes = self.classes.split_last().filter(|(_, outer_classes)| !outer_classes.is_empty());
        let outer_classes = outer_classes
            .map(|(_, outer_classes)| format!(": {}::{}", self.format_namespace(), outer_classes.join("::")));
        let declaration = format!(
            "{namespace_prefix}struct kata_scope{index} {} {{ struct kata_inner_scope {base_clause} {{ {}using kata_signature = void({}); }}; }}; {}",
            outer_classes.unwrap_or_default(),
            self.alias_declarations,
            parameters.join(", "),
            "}".repeat(self.namespaces.len())
        );
        (
            declaration,
            format!("({}::kata_scope{index}::kata_inner_scope::kata_signature*)nullptr", self.format_namespace()),
        )
    }
}

/// The name of each template parameter of `definition`, and whether it has a default.
pub fn list_template_parameters<'a>(definition: Node<'a>) -> Vec<(&'a str, bool)> {
    let template = definition.parent().filter(|parent| parent.kind() == "template_declaration");
    let parameters = template.and_then(|template| template.get_field("parameters")).into_iter();
    let read_parameter = |parameter: Node<'a>| {
        let name = parameter.tokens().take_while(|token| token.kind() != "=").last()?;
        Some((name.text(), parameter.has_token("=")))
    };
    parameters.flat_map(Node::named_children).filter_map(read_parameter).collect()
}

/// The text of each parameter of a `function_declarator`, without its default.
pub fn list_parameters(declarator: Node) -> Vec<String> {
    let children: Vec<_> = declarator.get_field("parameters").into_iter().flat_map(Node::children).collect();
    let items =
        children.get(1..children.len().saturating_sub(1)).unwrap_or_default().split(|child| child.kind() == ",");
    // An item with a macro may be several nodes.
    let texts = items.filter(|item| !item.is_empty()).map(|item| {
        let parts =
            item.iter().flat_map(|node| node.children().chain(node.children().next().is_none().then_some(*node)));
        Node::join_tokens(parts.take_while(|part| part.kind() != "="))
    });
    texts.filter(|text| text != "void").collect()
}

/// Whether `member` follows a `private:` or `protected:` label, or no label in a `class`.
pub fn is_private(member: Node) -> bool {
    let Some(item) =
        [member].into_iter().chain(member.ancestors()).find(|node| node.parent_kind() == "field_declaration_list")
    else {
        return false;
    };
    let mut previous_siblings = std::iter::successors(Some(item), |node| node.previous_sibling());
    match previous_siblings.find(|node| node.kind() == "access_specifier") {
        Some(access_specifier) => !access_specifier.text().starts_with("public"),
        None => item.scope().is_some_and(|class| class.kind() == "class_specifier"),
    }
}
