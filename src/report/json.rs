//! `results.json`, written and read.

use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::ser::{Formatter, Serializer};

use super::sink::Sink;
use crate::error::{Error, ReportError, Result, WithPath};
use crate::results::{FORMAT_VERSION, Results};
use crate::score::verify_results;
use crate::text::decode_text;

/// The depth of a kata's `cases`. Each case takes one line, which halves the file's size.
const MAX_INDENTED_DEPTH: usize = 6;
const INDENTED_SEPARATOR: &[u8; 2 + 2 * MAX_INDENTED_DEPTH] = b",\n            ";

pub fn write_json(value: &impl Serialize, out: &mut Sink) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *out, DepthLimitedFormatter::default()))?;
    writeln!(out)
}

pub fn read_results(path: &Path) -> Result<Results> {
    #[derive(Deserialize)]
    struct VersionHeader {
        version: u32,
    }

    let bytes = std::fs::read(path).with_path(path)?;
    let text = decode_text(&bytes);
    let create_version_error = |version| ReportError::UnsupportedVersion { version, supported_version: FORMAT_VERSION };
    let results = match serde_json::from_str::<Results>(&text) {
        Ok(results) if results.version == FORMAT_VERSION => verify_results(&results).map(|()| results),
        Ok(results) => Err(create_version_error(results.version)),
        Err(error) => Err(match serde_json::from_str(&text) {
            Ok(VersionHeader { version }) if version > FORMAT_VERSION => create_version_error(version),
            _ => ReportError::InvalidJson(error),
        }),
    };
    results.map_err(|source| Error::Report { path: path.to_owned(), source })
}

/// Pretty-prints down to [`MAX_INDENTED_DEPTH`].
#[derive(Default)]
struct DepthLimitedFormatter {
    depth: usize,
    has_value: bool,
}

impl DepthLimitedFormatter {
    fn open_container(&mut self, out: &mut (impl ?Sized + Write), bracket: &[u8]) -> io::Result<()> {
        (self.depth, self.has_value) = (self.depth + 1, false);
        out.write_all(bracket)
    }

    fn write_separator(&mut self, out: &mut (impl ?Sized + Write), is_first: bool) -> io::Result<()> {
        match self.depth > MAX_INDENTED_DEPTH {
            true => out.write_all(if is_first { b"" } else { b", " }),
            false => out.write_all(&INDENTED_SEPARATOR[usize::from(is_first)..2 + 2 * self.depth]),
        }
    }

    fn close_container(&mut self, out: &mut (impl ?Sized + Write), bracket: &[u8]) -> io::Result<()> {
        self.depth -= 1;
        if self.has_value && self.depth < MAX_INDENTED_DEPTH {
            self.write_separator(out, true)?;
        }
        out.write_all(bracket)
    }
}

impl Formatter for DepthLimitedFormatter {
    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open_container(out, b"[")
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        self.write_separator(out, is_first)
    }

    fn end_array_value<W: ?Sized + Write>(&mut self, _: &mut W) -> io::Result<()> {
        self.has_value = true;
        Ok(())
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.close_container(out, b"]")
    }

    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open_container(out, b"{")
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        self.write_separator(out, is_first)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn end_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.end_array_value(out)
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.close_container(out, b"}")
    }
}
