//! How a kata's solutions are built and loaded.

#[derive(Debug, Clone, Default)]
pub struct BuildSettings {
    /// Whether the standard library's common names are in scope without an import.
    pub has_implicit_imports: bool,
}
