//! What is known of a kata's test files once the reference has run them.

use std::collections::HashMap;
use std::sync::Arc;

use crate::discovery::{Layout, PlacedSolution};
use crate::languages::Language;
use crate::model::{File, Visibility};
use crate::source::SourceFile;
use crate::suite::TestFile;

pub struct TestSet {
    pub language: &'static dyn Language,
    pub layout: Layout,
    pub reference: PlacedSolution,
    /// The file in which the reference names its package.
    pub manifest: Option<File>,
    pub groups: Vec<TestGroup>,
    /// Why no test can run on this machine.
    pub fault: Option<String>,
}

/// The visible or the hidden tests of one file, which run apart.
pub struct TestGroup {
    pub file: Arc<TestFile>,
    pub visibility: Visibility,
    /// For visible tests, without the definitions of hidden ones.
    pub source: Arc<SourceFile>,
    pub ids: Vec<String>,
    /// By id, the message of each test that the reference fails.
    pub reference_failures: HashMap<String, String>,
}

impl TestSet {
    pub fn find_group_index(&self, file: &Arc<TestFile>, visibility: Visibility) -> Option<usize> {
        self.groups.iter().position(|group| Arc::ptr_eq(&group.file, file) && group.visibility == visibility)
    }
}
