//! Splitting what a front end writes for several sources into the part of each.
//!
//! Clang takes one name for its output and one for its dependency file. With `-` for both, and with
//! standard error in the same pipe, it writes for each source in turn: its diagnostics, rules for
//! Make, and its object.

use std::io::BufRead;

use crate::bundle::{FileKind, length_of_object};

/// The target that the rules are asked to have.
pub(super) const RULE_TARGET: &str = "hip-build-inputs";

/// What the front end wrote for one source.
pub(super) struct Part<'a> {
    pub(super) diagnostics: Vec<u8>,
    pub(super) object: &'a [u8],
    /// The rule that lists the files which this source has read.
    pub(super) rule: &'a [u8],
    /// The offset at which the part ends.
    pub(super) end: usize,
}

/// The parts of `count` sources, and the text after the last. There is no answer for any other
/// form.
pub(super) fn split(output: &[u8], count: usize) -> Option<(Vec<Part<'_>>, &[u8])> {
    let mut parts = Vec::new();
    let mut rest = output;
    for _ in 0..count {
        let mut diagnostics = Vec::new();
        let mut object = None;
        let mut rule = None;
        // Which of the two comes first depends on when that version of clang flushes its output.
        while object.is_none() || rule.is_none() {
            // Clang never prints the first byte of an ELF file in a diagnostic.
            let earlier = if FileKind::of(rest) == Some(FileKind::Elf) {
                object.replace(rest.split_off(..length_of_object(rest)?)?)
            } else if rest.starts_with(RULE_TARGET.as_bytes()) {
                rule.replace(own_rule(&mut rest)?)
            } else {
                diagnostics.extend_from_slice(take_line(&mut rest)?);
                None
            };
            if earlier.is_some() {
                return None;
            }
        }
        parts.push(Part {
            diagnostics,
            object: object?,
            rule: rule?,
            end: output.len() - rest.len(),
        });
    }
    Some((parts, rest))
}

/// Takes all rules from the start of `rest`, and returns that of the latest source.
///
/// Each source starts a list of files, which goes on growing through the later sources. After each
/// source all lists are written, so its own is the shortest.
fn own_rule<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let mut rules = Vec::new();
    while rest.starts_with(RULE_TARGET.as_bytes()) {
        rules.push(take_rule(rest)?);
    }
    rules.into_iter().min_by_key(|rule| rule.len())
}

/// Takes lines from the start of `rest`, up to the first that no backslash continues.
fn take_rule<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let whole = *rest;
    while take_line(rest)?.ends_with(b"\\\n") {}
    Some(&whole[..whole.len() - rest.len()])
}

/// Takes a whole line from the start of `rest`.
fn take_line<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let whole = *rest;
    let line = &whole[..rest.skip_until(b'\n').ok()?];
    line.ends_with(b"\n").then_some(line)
}

#[cfg(test)]
mod tests {
    use super::split;

    /// An ELF header, and after `content` a table of one section.
    fn object(content: &str) -> Vec<u8> {
        let mut bytes = b"\x7fELF\x02\x01\x01".to_vec();
        bytes.resize(64, 0);
        bytes[40..48].copy_from_slice(&(64 + content.len() as u64).to_le_bytes());
        bytes[58..62].copy_from_slice(&[64, 0, 1, 0]);
        [&bytes, content.as_bytes(), &[0; 64]].concat()
    }

    #[test]
    fn each_source_gets_its_own_part_and_no_cut_output_is_taken() {
        let first = object("\x7fELF hip-build-inputs: in an object\n");
        let second = object("");
        let output = [
            b"hip-build-inputs: a \\\n  a.h\n",
            &first[..],
            b"b:1:1: warning: unused\n",
            b"hip-build-inputs: a a.h \\\n  b\nhip-build-inputs: b\n",
            &second,
            b"1 warning generated.\n",
        ]
        .concat();

        let (parts, rest) = split(&output, 2).unwrap();
        assert_eq!(parts[0].diagnostics, b"");
        assert_eq!(parts[0].object, first);
        assert_eq!(parts[0].rule, b"hip-build-inputs: a \\\n  a.h\n");
        assert_eq!(parts[1].diagnostics, b"b:1:1: warning: unused\n");
        assert_eq!(parts[1].object, second);
        assert_eq!(parts[1].rule, b"hip-build-inputs: b\n");
        assert_eq!(rest, b"1 warning generated.\n");

        assert!(split(&output, 3).is_none());
        for length in 0..parts[0].end {
            assert!(split(&output[..length], 1).is_none(), "{length}");
        }
    }
}
