//! A student's entries in the platform's download.

use crate::results::StudentResult;

/// The names under which the platform accepts feedback for `student`, each with its path in the submission.
pub fn list_uploads(student: &StudentResult) -> impl Iterator<Item = (&String, &String)> {
    let entries = student.download.iter().flat_map(|download| &download.entries);
    // Stored results may have been edited, so a name is checked to be one path component.
    entries.filter(|(name, _)| !name.contains(['/', '\\']) && !name.starts_with('.'))
}
