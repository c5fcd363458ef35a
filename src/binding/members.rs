//! Choosing the members that answer a step, and the order in which their overloads are tried.

use crate::text::normalize_name;

/// The members that implement each operation in a language, in order of preference. An operation that the language
/// dispatches by itself has none.
#[derive(Debug)]
pub struct Idioms {
    pub length: &'static [&'static str],
    pub text: &'static [&'static str],
    pub equality: &'static [&'static str],
    pub get_item: &'static [&'static str],
    pub set_item: &'static [&'static str],
    pub call: &'static [&'static str],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MemberKind {
    /// Also a free function.
    Method,
    /// Also a property, a constant or a top-level variable.
    Field,
    Constructor,
    Class,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    Public,
    /// It answers a step only if no public member does.
    Internal,
    /// It answers no step that has a receiver.
    Private,
}

/// A definition, as a worker describes it.
#[derive(Debug, Clone)]
pub struct Member<'a> {
    pub name: &'a str,
    pub kind: MemberKind,
    /// The class of a method that is a candidate for a top-level function, or empty.
    pub owner: &'a str,
    pub visibility: Visibility,
    /// Without the receiver. `None` if it takes any number of arguments.
    pub parameter_count: Option<usize>,
}

/// What a step needs of a receiver, or of the top level.
#[derive(Debug, Clone, Copy)]
pub struct MemberRequest<'a> {
    pub operation: &'a str,
    pub name: &'a str,
    /// Without the receiver.
    pub argument_count: usize,
}

/// One attempt to pass the arguments to a member.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Attempt {
    pub member_index: usize,
    /// Whether an argument may change its kind, as from an integer to a float.
    pub is_lenient: bool,
}

#[derive(Debug, PartialEq)]
pub enum BindingError {
    /// With the name that the receiver should define.
    NotFound(String),
    NotPublic(String),
    TooManyArguments {
        name: String,
        parameter_count: usize,
    },
}

/// A spelling that answers a request, for one kind of member.
type Candidate = (String, MemberKind);

impl Idioms {
    pub const NONE: Self = Self { length: &[], text: &[], equality: &[], get_item: &[], set_item: &[], call: &[] };
}

impl Member<'_> {
    /// A leading underscore marks an internal member, unless the step's `name` has it too.
    fn get_visibility(&self, name: &str) -> Visibility {
        let is_internal = self.name.starts_with('_') && !name.starts_with('_');
        self.visibility.max(if is_internal { Visibility::Internal } else { Visibility::Public })
    }

    fn accepts_count(&self, argument_count: usize) -> bool {
        self.parameter_count.is_none_or(|parameter_count| parameter_count == argument_count)
    }

    /// A free function precedes a method of `Solution`, which precedes one of any other class.
    fn get_owner_rank(&self) -> usize {
        ["", "Solution"].iter().position(|owner| *owner == self.owner).unwrap_or(2)
    }
}

impl MemberRequest<'_> {
    fn is_top_level(&self) -> bool {
        matches!(self.operation, "function" | "definition" | "get" | "call")
    }

    /// In order of preference.
    fn list_candidates(&self, idioms: &Idioms) -> Vec<Candidate> {
        use MemberKind::*;
        let name = self.name;
        let list_kinds = |kinds: &[MemberKind]| kinds.iter().map(|kind| (name.to_owned(), *kind)).collect::<Vec<_>>();
        let list_methods = |names: &[&str]| names.iter().map(|name| ((*name).to_owned(), Method)).collect();
        let list_readers = |name: &str| {
            [("", Method), ("", Field), ("get_", Method), ("is_", Method)]
                .map(|(prefix, kind)| (format!("{prefix}{name}"), kind))
        };
        let is_class_name = name.starts_with(char::is_uppercase);
        match self.operation {
            "function" => list_kinds(&[Method]),
            "definition" => list_kinds(&[Class, Method, Field]),
            "get" if is_class_name => list_kinds(&[Class, Field, Method]),
            "get" => list_kinds(&[Field, Method, Class]),
            "call" if is_class_name => list_kinds(&[Constructor, Method]),
            "call" => list_kinds(&[Method, Constructor]),
            "call_method" if self.argument_count > 0 => list_kinds(&[Method]),
            "call_method" | "get_attribute" => list_readers(name).into(),
            "set_attribute" => vec![(name.to_owned(), Field), (format!("set_{name}"), Method)],
            "len" => idioms.length.iter().flat_map(|name| list_readers(name)).collect(),
            "str" => list_methods(idioms.text),
            "equals" => list_methods(idioms.equality),
            "get_item" => list_methods(idioms.get_item),
            "set_item" => list_methods(idioms.set_item),
            "call_value" => list_methods(idioms.call),
            _ => Vec::new(),
        }
    }

    /// The attempts to make, in order: overloads with as many parameters as arguments first, and of those, one that
    /// takes the arguments as they are before one that converts them.
    pub fn bind_member(&self, idioms: &Idioms, members: &[Member]) -> Result<Vec<Attempt>, BindingError> {
        let candidates = self.list_candidates(idioms);
        let overload_sets = self.list_overload_sets(&candidates, members);
        // A method that needs arguments yields to a field or a getter when the step passes none.
        let is_usable = |member: &Member| {
            member.accepts_count(self.argument_count)
                || (member.parameter_count > Some(self.argument_count)
                    && (self.argument_count > 0 || self.is_top_level()))
        };
        let has_fitting_overload = |overloads: &&Vec<usize>| overloads.iter().any(|index| is_usable(&members[*index]));
        let Some(overloads) = overload_sets.iter().find(has_fitting_overload).or(overload_sets.first()) else {
            let has_private_match = |candidate| members.iter().find(|member| self.is_match(member, candidate));
            return Err(match candidates.iter().find_map(has_private_match) {
                Some(member) => BindingError::NotPublic(member.name.to_owned()),
                None => BindingError::NotFound(match candidates.first() {
                    Some((name, _)) if self.name.is_empty() => name.clone(),
                    _ => self.name.to_owned(),
                }),
            });
        };
        let (fitting_indices, other_indices): (Vec<_>, Vec<_>) =
            overloads.iter().copied().partition(|index| members[*index].accepts_count(self.argument_count));
        let longer_indices = other_indices.into_iter();
        let longer_indices =
            longer_indices.filter(|index| members[*index].parameter_count > Some(self.argument_count)).collect();
        let mut attempts = Vec::new();
        for indices in [fitting_indices, longer_indices] {
            for is_lenient in [false, true].into_iter().skip(usize::from(indices.len() == 1)) {
                attempts.extend(indices.iter().map(|index| Attempt { member_index: *index, is_lenient }));
            }
        }
        if attempts.is_empty() {
            let member = &members[overloads[0]];
            let parameter_count = member.parameter_count.unwrap_or_default();
            return Err(BindingError::TooManyArguments { name: member.name.to_owned(), parameter_count });
        }
        Ok(attempts)
    }

    /// A special name such as `__len__` has no other style, and nor has an idiom that names a trait.
    fn is_match(&self, member: &Member, (name, kind): &Candidate) -> bool {
        let has_styles =
            !(member.name.ends_with("__") || (self.name.is_empty() && name.starts_with(char::is_uppercase)));
        *kind == member.kind
            && (member.name == name || (has_styles && normalize_name(member.name) == normalize_name(name)))
    }

    /// The indices of the members that match `candidates`, grouped into sets of overloads, best first.
    fn list_overload_sets(&self, candidates: &[Candidate], members: &[Member]) -> Vec<Vec<usize>> {
        let is_top_level = self.is_top_level();
        let rank_member = |member: &Member| {
            let candidate_index = candidates.iter().position(|candidate| self.is_match(member, candidate))?;
            let is_restyled = member.name != candidates[candidate_index].0;
            let visibility = match member.get_visibility(self.name) {
                Visibility::Private if is_top_level && member.kind != MemberKind::Constructor => Visibility::Public,
                Visibility::Private => return None,
                visibility => visibility,
            };
            // At the top level the spelling tells a class from a variable, so it counts for more than the kind.
            let owner_rank = if is_top_level { member.get_owner_rank() } else { 0 };
            Some((visibility, is_top_level && is_restyled, candidate_index, owner_rank, is_restyled))
        };
        let mut ranked_indices: Vec<_> =
            members.iter().enumerate().filter_map(|(index, member)| Some((rank_member(member)?, index))).collect();
        ranked_indices.sort_unstable();
        let overload_sets = ranked_indices.chunk_by(|left, right| left.0 == right.0);
        overload_sets.map(|overloads| overloads.iter().map(|(_, index)| *index).collect()).collect()
    }
}
