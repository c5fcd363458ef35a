//! Which platform a download came from.

use super::layout::Layout;
use super::{blackboard, brightspace, canvas, gradescope, moodle};
use crate::error::DownloadError;
use crate::submissions::item::Item;

/// The layout of the platform that named at least half of `items`, if any did.
pub fn detect_layout(items: &[Item]) -> Result<Option<Layout>, DownloadError> {
    if let Some(layout) = gradescope::read_layout(items)? {
        return Ok(Some(layout));
    }
    // Canvas comes last because its names are the least distinctive.
    let readers = [moodle::read_layout, blackboard::read_layout, brightspace::read_layout, canvas::read_layout];
    let mut layouts = readers.into_iter().filter_map(|read_layout| read_layout(items));
    Ok(layouts.find(|layout| layout.attributions.len() >= layout.unmatched_items.len()))
}
