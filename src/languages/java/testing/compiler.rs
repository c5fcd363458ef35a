//! Compiling a JUnit file with the classes that it uses.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::languages::java::Java;
use crate::languages::java::compile::run_javac_with_dependencies;
use crate::languages::java::layout::{Layout, SOURCE_ROOT, get_source_path};
use crate::languages::java::libraries::JAR_NAME;
use crate::languages::language::Language;
use crate::languages::launch::LoadError;
use crate::languages::pattern::Pattern;
use crate::languages::testing::exclusion::{CompileError, TestCompiler, find_offset, list_enclosing_nodes};
use crate::languages::testing::{TestTask, create_file};
use crate::languages::tools::BuildTools;
use crate::source::{Node, SourceFile};

/// A solution's own class of such a name would hide the one that `import org.junit.*` means.
const FRAMEWORK_CLASSES: [&str; 3] = ["Test", "Assert", "Assertions"];
const MAX_REPORTED_ERRORS: usize = 3;

/// The path, line, message, the text up to the caret, and the missing symbol.
static ERROR_PATTERN: Pattern =
    Pattern::new(r"^(\S.*\.java):(\d+): error: (.*)(?:\n.*\n(\s*)\^(?:\n\s+symbol:\s+(.*))?)?");

pub struct JavaTestCompiler<'a> {
    tools: BuildTools<'a>,
    test_file: &'a SourceFile,
    compiler_flags: &'a [String],
    jar_directory: &'a PathBuf,
    events_source: &'static str,
    /// In the order in which they may define a class.
    sources: Vec<SourceFile>,
}

impl<'a> JavaTestCompiler<'a> {
    pub fn new(
        task: &TestTask<'a>,
        tools: BuildTools<'a>,
        jar_directory: &'a PathBuf,
        events_source: &'static str,
    ) -> Self {
        let (expected_files, other_files): (Vec<_>, Vec<_>) =
            task.solution_files.iter().partition(|file| task.solution_paths.contains(&file.path));
        let other_files = other_files
            .into_iter()
            .filter(|file| !FRAMEWORK_CLASSES.contains(&file.get_name().trim_end_matches(".java")));
        let files = task.support_files.iter().chain(expected_files).chain(other_files);
        let mut sources: Vec<_> =
            files.filter(|file| file.get_extension() == "java").map(|file| Java.read_source(file)).collect();
        sources.extend(create_placeholders(task, &sources));
        Self {
            tools,
            test_file: task.test_file,
            compiler_flags: task.compiler_flags,
            jar_directory,
            events_source,
            sources,
        }
    }

    fn create_layout(&self, test_file: &SourceFile) -> Layout {
        Layout::new(test_file, &self.sources.iter().collect::<Vec<_>>(), true)
    }

    /// The qualified names of the test file's top-level classes, the public one first.
    pub fn list_test_classes(&self) -> Vec<String> {
        Layout::new(self.test_file, &[], true).classes.into_iter().map(|[class, _]| class).collect()
    }

    /// Shortens the log. A solution's import of a vendor's package that is not installed is no fault of the student's.
    pub fn classify_error(&self, error: LoadError) -> LoadError {
        static PACKAGE_PATTERN: Pattern =
            Pattern::new(r"\A\S.*:\d+: error: package ((?:com|edu|org|javafx)\.\S+) does not exist");
        let LoadError::Compile(log) = error else { return error };
        if let Some(groups) = PACKAGE_PATTERN.get_regex().captures(log.as_bytes()) {
            return LoadError::PackageNotFound(String::from_utf8_lossy(&groups[1]).into_owned());
        }
        let end = ERROR_PATTERN
            .get_regex()
            .find_iter(log.as_bytes())
            .nth(MAX_REPORTED_ERRORS)
            .map_or(log.len(), |error| error.start());
        LoadError::Compile(log[..end].trim_end().to_owned())
    }
}

/// An empty class for each that the solution lacks. Under `import java.util.*`, the tests of a missing `Stack` would
/// otherwise pass on the library's.
fn create_placeholders(task: &TestTask, sources: &[SourceFile]) -> Vec<SourceFile> {
    static WILDCARD_PATTERN: Pattern = Pattern::new(r"^\s*import\s+([\w.]+\.)\*");
    let imports = WILDCARD_PATTERN.get_regex().captures_iter(&task.test_file.bytes);
    let mut prefixes: Vec<_> = imports.map(|groups| String::from_utf8_lossy(&groups[1]).into_owned()).collect();
    if !prefixes.iter().any(|prefix| prefix.starts_with("java.")) {
        return Vec::new();
    }
    let classes = Layout::new(task.test_file, &sources.iter().collect::<Vec<_>>(), true).classes;
    let package = classes.first().and_then(|[class, _]| class.rsplit_once('.')).map(|(package, _)| package);
    prefixes.push(package.map(|package| format!("{package}.")).unwrap_or_default());
    let is_defined = |name: &&str| {
        classes.iter().any(|[class, _]| prefixes.iter().any(|prefix| class.strip_prefix(prefix) == Some(name)))
    };
    let header = package.map(|package| format!("package {package}; ")).unwrap_or_default();
    let names = task.solution_paths.iter().filter_map(|path| Path::new(path).file_stem()?.to_str());
    let create_class = |name| {
        Java.read_source(&create_file(
            format!("{name}.java"),
            &format!("{header}class {name} {{ private {name}() {{}} }}"),
        ))
    };
    names.filter(|name| !is_defined(name)).map(create_class).collect()
}

impl TestCompiler for JavaTestCompiler<'_> {
    fn compile_tests(&self, test_file: &SourceFile) -> Result<PathBuf, LoadError> {
        let layout = self.create_layout(test_file);
        let files =
            [&layout.files[..], &[create_file(get_source_path("kata.tests.Events"), self.events_source)]].concat();
        let jar_path = Path::new(self.jar_directory).join(JAR_NAME);
        let arguments =
            ["-Xmaxerrs", "200", "-classpath", &jar_path.to_string_lossy(), "-sourcepath", SOURCE_ROOT, &files[0].path];
        let arguments: Vec<_> = self.compiler_flags.iter().map(String::as_str).chain(arguments).collect();
        let dependencies = std::slice::from_ref(self.jar_directory);
        match run_javac_with_dependencies(self.tools, &files, &arguments, dependencies, |log| log.contains(": error: "))
        {
            Err(LoadError::Compile(log)) => Err(LoadError::Compile(layout.restore_paths(&log))),
            result => result,
        }
    }

    fn parse_errors(&self, log: &str, test_file: &SourceFile) -> Option<Vec<CompileError>> {
        let errors = ERROR_PATTERN.get_regex().captures_iter(log.as_bytes()).map(|groups| {
            let get_text = |index| groups.get(index).map(|group| String::from_utf8_lossy(group.as_bytes()));
            let line = get_text(2)?.parse().ok().filter(|_| groups[1] == *test_file.path.as_bytes())?;
            let offset = find_offset(test_file.text(), line, get_text(4).map_or(0, |indent| indent.len()) + 1);
            let symbol = get_text(5).map(|symbol| format!(": {symbol}")).unwrap_or_default();
            Some(CompileError { offset, line, message: format!("{}{symbol}", get_text(3)?) })
        });
        errors.collect()
    }

    fn choose_replacement(&self, root: Node, error: &CompileError) -> Option<(Range<usize>, String)> {
        let nodes = list_enclosing_nodes(root, error.offset);
        if let Some(method) =
            nodes.iter().find(|node| matches!(node.kind(), "method_declaration" | "constructor_declaration"))
        {
            let start = method.get_field("parameters")?.byte_range().end;
            let message = serde_json::Value::from(error.message.as_str());
            let body = format!("{{ throw kata.tests.Events.reportCompileError({message}, {}); }}", error.line);
            return Some(if error.offset >= start {
                (start..method.byte_range().end, body)
            } else {
                (method.byte_range(), String::new())
            });
        }
        let is_member = |node: &&Node| node.kind() == "import_declaration" || node.parent_kind() == "class_body";
        nodes.iter().rfind(is_member).map(|member| (member.byte_range(), String::new()))
    }
}
