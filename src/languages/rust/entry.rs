//! The lines of a generated table. Each may fail to compile without affecting the others.

/// The name of the closure parameter that converts a member's arguments.
const ARGUMENTS_PARAMETER: &str = "kata_arguments";

#[derive(Debug, Clone)]
pub enum Entry {
    /// The conversions of a type: the alternatives that have not failed, best first.
    Conversions(Vec<String>),
    Member(Member),
}

/// Mirrors the worker's `Member`.
#[derive(Debug, Clone)]
pub struct Member {
    pub kind: MemberKind,
    pub owner: String,
    pub name: String,
    pub parameter_count: usize,
    pub can_retain_arguments: bool,
    pub body: MemberBody,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MemberKind {
    Class,
    Function,
    Constant,
    Method,
    Getter,
    Setter,
    Operator,
}

#[derive(Debug, Clone)]
pub enum MemberBody {
    Expression(String),
    /// The reason that it cannot be called.
    Unavailable(String),
}

/// The expression that converts the argument at `index` to `ty`, which may be `_`.
pub fn render_argument(index: usize, ty: &str) -> String {
    format!("{ARGUMENTS_PARAMETER}.convert_argument::<{ty}>({index})")
}

impl Member {
    pub fn new(kind: MemberKind, (owner, name): (&str, &str), parameter_count: usize, expression: String) -> Self {
        let [owner, name] = [owner, name].map(|name| name.trim_start_matches("r#").to_owned());
        Self {
            kind,
            owner,
            name,
            parameter_count,
            can_retain_arguments: false,
            body: MemberBody::Expression(expression),
        }
    }

    pub fn set_unavailable_reason(&mut self, reason: &str) {
        self.body = MemberBody::Unavailable(reason.to_owned());
    }
}

impl Entry {
    pub fn render_line(&self) -> String {
        match self {
            Self::Conversions(alternatives) => alternatives.first().cloned().unwrap_or_default(),
            Self::Member(Member { kind, owner, name, parameter_count, can_retain_arguments, body }) => {
                let body = match body {
                    MemberBody::Expression(expression) => {
                        format!("{can_retain_arguments} |{ARGUMENTS_PARAMETER}| {expression}")
                    }
                    MemberBody::Unavailable(reason) => format!("{reason:?}"),
                };
                format!("::kata_worker::define_member!({kind:?} {owner:?} {name:?} {parameter_count} {body}),")
            }
        }
    }

    /// Replaces the code that failed to compile with `error`. False if no code was left to replace.
    pub fn apply_fallback(&mut self, error: &str) -> bool {
        match self {
            Self::Conversions(alternatives) if !alternatives.is_empty() => _ = alternatives.remove(0),
            Self::Member(member) if matches!(member.body, MemberBody::Expression(_)) => {
                member.set_unavailable_reason(error)
            }
            _ => return false,
        }
        true
    }
}
