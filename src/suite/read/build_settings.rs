//! `compiler_flags`, `implicit_imports` and `template_arguments`.

use super::settings::{read_boolean, read_language, read_one_or_many, read_text, read_type};
use crate::model::{BuildSettings, Type};
use crate::suite::HelperFile;
use crate::suite::keys::Fields;
use crate::suite::node::Node;
use crate::suite::problem::Problem;

pub fn read_build_settings(fields: &Fields, libraries: &[HelperFile]) -> Result<BuildSettings, Problem> {
    let read_all_flags =
        |node: &Node| node.list_entries()?.into_iter().map(|(key, flags)| read_flags(key, flags)).collect();
    Ok(BuildSettings {
        compiler_flags: fields.read_optional("compiler_flags", read_all_flags)?.unwrap_or_default(),
        has_implicit_imports: fields.read_optional("implicit_imports", read_boolean)?.unwrap_or(false),
        template_arguments: read_template_arguments(fields)?,
        libraries: libraries.iter().map(|library| library.path.clone()).collect(),
        checks_memory: false,
    })
}

pub fn read_template_arguments(fields: &Fields) -> Result<Vec<Type>, Problem> {
    Ok(fields.read_optional("template_arguments", |node| read_one_or_many(node, read_type))?.unwrap_or_default())
}

fn read_flags(language_node: &Node, flags_node: &Node) -> Result<(&'static str, Vec<String>), Problem> {
    let language = read_language(language_node)?;
    if !language.get_spec().runtime.accepts_compiler_flags {
        return Err(language_node.create_problem(format!("{} takes no `compiler_flags`", language.get_name())));
    }
    let read_flag = |node: &Node| match read_text(node)? {
        flag if flag.contains(char::is_whitespace) || flag.contains('\0') => {
            Err(node.create_problem("a flag cannot contain a space; write a list, such as [-Wall, -Werror]"))
        }
        flag => Ok(flag),
    };
    Ok((language.get_name(), read_one_or_many(flags_node, read_flag)?))
}
