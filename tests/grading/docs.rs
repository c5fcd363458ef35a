//! The examples in the docs.
//!
//! Each page is run in a separate course, initialized with this repository's samples. A block marked `file=PATH` is
//! saved there. In a `console` block each `$` line is run, and the lines after it must be in its output, in order. Each
//! command must exit with status 0, except that the block's last exits with `N` if the block is marked `status=N`.

use std::fs;
use std::path::Path;
use std::process::Command;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::common::{CommandOutput, Course, KATA_BINARY, assert_contains, get_repository_path};

/// Each fenced block's info string and text.
fn list_code_blocks(markdown: &str) -> Vec<(String, String)> {
    let (mut blocks, mut current_block) = (Vec::new(), None);
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info_string))) => {
                current_block = Some((info_string.to_string(), String::new()))
            }
            Event::Text(text) => current_block.iter_mut().for_each(|(_, block)| *block += &text),
            Event::End(TagEnd::CodeBlock) => blocks.extend(current_block.take()),
            _ => {}
        }
    }
    blocks
}

fn list_pages() -> Vec<std::path::PathBuf> {
    let pages = fs::read_dir(get_repository_path("docs")).unwrap().map(|entry| entry.unwrap().path());
    pages
        .filter(|page| page.extension().is_some_and(|extension| extension == "md"))
        .chain([get_repository_path("README.md")])
        .collect()
}

/// Returns the number of commands that it ran.
fn run_page_examples(page: &Path) -> usize {
    let (course, mut command_count) = (Course::new(), 0);
    course.copy_fixture("cases", "cases").copy_fixture("solutions", "solutions").copy_fixture("examples", "examples");
    let search_path =
        format!("{}:{}", Path::new(KATA_BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    for (info_string, block) in list_code_blocks(&fs::read_to_string(page).unwrap()) {
        let get_attribute =
            |name: &str| info_string.split(' ').find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
        get_attribute("file").into_iter().for_each(|path| _ = course.write_file(path, &block));
        let text = format!("\n{block}");
        let examples: Vec<_> = text.split("\n$ ").skip(1).filter(|_| info_string.starts_with("console")).collect();
        for (index, example) in examples.iter().enumerate() {
            let (command, expected_output) = example.split_once('\n').unwrap_or((example, ""));
            let expected_status = get_attribute("status")
                .filter(|_| index + 1 == examples.len())
                .map_or(0, |status| status.parse().unwrap());
            let mut shell = Command::new("sh");
            course.configure_command(shell.args(["-c", &format!("exec 2>&1; {command}")]).env("PATH", &search_path));
            let CommandOutput { status, stdout, .. } = CommandOutput::from_command(&mut shell);
            assert_eq!(status, expected_status, "{}: `{command}` printed:\n{stdout}", page.display());
            let mut lines = stdout.lines().map(str::trim_end);
            for expected in expected_output.lines().filter(|line| *line != "…") {
                assert!(
                    lines.any(|line| line == expected),
                    "{}: `{command}` did not print `{expected}`:\n{stdout}",
                    page.display()
                );
            }
        }
        command_count += examples.len();
    }
    command_count
}

#[test_with::executable(node)]
#[test]
fn every_doc_example_prints_the_documented_output() {
    assert!(list_pages().iter().map(|page| run_page_examples(page)).sum::<usize>() >= 10);
}

#[test]
fn every_relative_link_has_a_target() {
    for page in list_pages() {
        for event in Parser::new(&fs::read_to_string(&page).unwrap()) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else { continue };
            let (path, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if path.is_empty() { page.clone() } else { page.with_file_name(path) };
            let has_anchor = || {
                let to_anchor = |line: &str| {
                    line.trim_start_matches(['#', ' '])
                        .to_lowercase()
                        .replace(' ', "-")
                        .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
                };
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && to_anchor(line) == anchor)
            };
            assert!(
                path.contains("://") || (target.exists() && (anchor.is_empty() || has_anchor())),
                "{}: {dest_url}",
                page.display()
            );
        }
    }
}

#[test]
fn every_commands_help_has_an_example() {
    let course = Course::new();
    let help_text = course.run_kata(&["--help"]).stdout;
    let command_lines =
        help_text.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> = command_lines
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.len() >= 10, "{commands:?}");
    for command in commands {
        assert_contains(&course.run_kata(&[command, "--help"]).stdout, &format!("Example:\n  kata {command}"));
    }
}
