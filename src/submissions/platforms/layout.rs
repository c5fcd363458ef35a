//! What a platform's parser produces: the owner of each item of a download.

use jiff::civil::DateTime;

use crate::results::Platform;
use crate::submissions::item::{Item, Location};
use crate::submissions::student::SubmissionPart;
use crate::text::is_digits;

pub const TEXT_ENTRY_MESSAGE: &str = "submitted inline text on the learning platform, which kata cannot grade";

/// Assigns one item of the download to a student.
#[derive(Debug, Default)]
pub struct Attribution {
    pub id: String,
    /// Distinguishes two people who were given one id.
    pub person_key: String,
    pub name: Option<String>,
    pub is_late: Option<bool>,
    pub submitted_at: Option<DateTime>,
    /// Sorts the newest attempt last.
    pub attempt_key: String,
    pub part: Option<SubmissionPart>,
    pub attention_line: Option<String>,
    /// Describes work that is in no file, such as a typed answer.
    pub external_work: Option<String>,
    pub is_from_platform: bool,
    /// The name under which the platform accepts feedback on this item.
    pub feedback_entry: Option<String>,
}

impl Attribution {
    /// For a directory or file that is named after its student.
    pub fn from_name(item: Item) -> Self {
        let person_key = match &item.location {
            // Two names that are not UTF-8 may decode to the same text.
            Location::Disk(path, _) if path.file_name().is_some_and(|name| name.to_str().is_none()) => {
                format!("{path:?}")
            }
            _ => String::new(),
        };
        Self { id: item.stem().to_owned(), person_key, part: Some(SubmissionPart::from_root(item)), ..Self::default() }
    }

    /// For an item whose name gives the student's `id` and `name`, then its own `path` in the submission.
    pub fn new(id: &str, name: &str, item: &Item, path: &str) -> Self {
        let part = if path.is_empty() {
            SubmissionPart::from_root(item.clone())
        } else {
            SubmissionPart { item: item.clone(), path: path.to_owned(), numbered_path: None }
        };
        Self {
            id: id.to_owned(),
            name: (!name.is_empty()).then(|| name.to_owned()),
            person_key: name.to_owned(),
            part: Some(part),
            is_from_platform: true,
            ..Self::default()
        }
    }
}

pub struct Layout {
    pub platform: Platform,
    pub attributions: Vec<Attribution>,
    /// The items that are not named in the platform's format.
    pub unmatched_items: Vec<Item>,
}

impl Layout {
    /// `None` if `attribute_item` matches no item.
    pub fn from_names(
        platform: Platform,
        items: &[Item],
        attribute_item: impl Fn(&Item) -> Option<Attribution>,
    ) -> Option<Self> {
        let (mut attributions, mut unmatched_items) = (Vec::new(), Vec::new());
        for item in items {
            match attribute_item(item) {
                Some(attribution) => attributions.push(attribution),
                None => unmatched_items.push(item),
            }
        }
        (!attributions.is_empty()).then(|| Self {
            platform,
            attributions,
            unmatched_items: unmatched_items.into_iter().cloned().collect(),
        })
    }
}

/// Whether `text` is a positive integer without leading zeros.
pub fn is_database_id(text: &str) -> bool {
    is_digits(text) && !text.starts_with('0')
}
