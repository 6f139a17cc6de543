//! The headers with which a source provably begins.
//!
//! A precompiled header stands before the source, whose own `#include` lines then run again. So a header can be in it
//! only if including it a second time does nothing, and if nothing comes before it but such headers, and macros that
//! none of them mentions.

use std::path::Path;

use super::files::{File, Files};
use super::inputs::Inputs;
use super::text::{HeaderName, Line, find_all, is_name_byte};
use crate::plan::{Recipe, SearchPath};

/// How deep we look into project headers for the system headers with which they begin.
const MAX_DEPTH: usize = 8;

/// One header at the start of a source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Include {
    /// The operand of an `#include` that gets the same file, under the same name, from any folder.
    pub(super) operand: String,
    pub(super) is_system: bool,
    /// Whether it is one of the language's own headers.
    pub(super) is_standard: bool,
    /// The portable path of the file.
    pub(super) portable: String,
}

impl Include {
    /// Whether it is the language's or HIP's.
    pub(super) fn is_known(&self) -> bool {
        self.is_standard || (self.is_system && self.operand.starts_with("<hip/"))
    }
}

/// The beginning of a source.
#[derive(Clone, Debug, Default)]
pub(super) struct Prefix {
    pub(super) includes: Vec<Include>,
    /// Macros that are defined or tested before some of the includes, each with the portable path of that file.
    early: Vec<(String, String)>,
    /// Whether some of those are the source's own, and not guards.
    sets_macros: bool,
}

/// Why a header does nothing the second time.
enum Guard<'a> {
    Once,
    Macro(&'a str),
}

impl Prefix {
    pub(super) fn of(source: &File, files: &Files<'_>, search: &SearchPath) -> Self {
        let mut prefix = Self::default();
        let start = prefix.add_early_macros(source);
        for header in leading_includes(&source.outline()[start..]) {
            let Some((file, folder)) = files.resolve(&header, source, search) else { break };
            let Some(include) = repeatable(&header, &file, &folder, search) else { break };
            if !include.is_system && prefix.includes.iter().all(|earlier| earlier.is_system) {
                prefix.add_start_of(&file, files, search, MAX_DEPTH);
            }
            prefix.add(include);
        }
        prefix
    }

    /// Whether the source means the same after a precompiled header of some of its includes, made from these files.
    pub(super) fn can_follow(&self, precompiled: &Inputs, recipe: &Recipe<'_>) -> bool {
        let is_mentioned = |(name, own): &(String, String)| {
            let mentions = |file: &File| file.names_with(name).iter().any(|it| it.text == *name);
            recipe.user_args.iter().any(|arg| arg.contains(name))
                || precompiled.files.iter().any(|file| file.portable != *own && mentions(file))
        };
        let pastes = |file: &File| !recipe.search_path.is_system(&file.path) && !find_all(file.code(), "##").is_empty();
        let may_be_pasted = self.sets_macros && precompiled.files.iter().any(|file| pastes(file));
        !may_be_pasted && !self.early.iter().any(is_mentioned)
    }

    /// Notes the macros that a source sets before its first include, and returns the number of those lines.
    fn add_early_macros(&mut self, source: &File) -> usize {
        let (mut depth, mut names) = (0_usize, Vec::new());
        for (index, line) in source.outline().iter().enumerate() {
            let name = &line.operand[..line.operand.bytes().take_while(|byte| is_name_byte(*byte)).count()];
            match line.directive.as_str() {
                // System headers paste reserved names together, so no search would find those.
                "define" | "undef" | "ifdef" | "ifndef" if !name.is_empty() && !name.starts_with('_') => {
                    depth += usize::from(line.directive.starts_with("if"));
                    names.push((name.to_owned(), source.portable.clone()));
                }
                "endif" if depth > 0 => depth -= 1,
                "else" => {}
                "include" if depth == 0 => {
                    (self.sets_macros, self.early) = (!names.is_empty(), names);
                    return index;
                }
                _ => break,
            }
        }
        0
    }

    fn add(&mut self, include: Include) {
        if !self.includes.contains(&include) {
            self.includes.push(include);
        }
    }

    /// Adds the system headers with which a project header begins, so that sources share them through different ones.
    fn add_start_of(&mut self, header: &File, files: &Files<'_>, search: &SearchPath, depth: usize) {
        let body = match guard_of(header.outline()) {
            Some(Guard::Macro(name)) if self.early.iter().any(|early| early.0 == name) => return,
            Some(Guard::Macro(name)) => {
                self.early.push((name.to_owned(), header.portable.clone()));
                &header.outline()[2..]
            }
            Some(Guard::Once) => header.outline(),
            None => return,
        };
        for name in leading_includes(body) {
            let Some((file, folder)) = files.resolve(&name, header, search) else { return };
            match repeatable(&name, &file, &folder, search) {
                Some(include) if include.is_system => self.add(include),
                Some(_) if depth > 0 => return self.add_start_of(&file, files, search, depth - 1),
                _ => return,
            }
        }
    }
}

fn leading_includes(lines: &[Line]) -> impl Iterator<Item = HeaderName> {
    lines.iter().filter(|line| !line.is("pragma", "once")).map_while(Line::included)
}

/// The include of a header that was found in `folder`, if it can be repeated.
fn repeatable(header: &HeaderName, file: &File, folder: &Path, search: &SearchPath) -> Option<Include> {
    let is_system = search.is_system(&file.path);
    // The language promises it for its own headers, but for that of `assert`.
    let name = header.name.as_str();
    let is_standard = !name.contains(['.', '/']) || C_HEADERS.split(' ').any(|it| name.strip_suffix(".h") == Some(it));
    let is_standard = is_standard && is_system && name != "cassert";
    if !is_standard && !is_guarded(file) {
        return None;
    }
    let first_on_path = search.angled.iter().find(|it| it.join(name).is_file());
    let operand = if first_on_path.is_some_and(|it| it == folder) && (is_system || !header.is_quoted) {
        Some(format!("<{name}>")).filter(|_| !name.contains('>'))
    } else {
        Some(format!("\"{}/{name}\"", folder.display())).filter(|it| !is_system && it.matches('"').count() == 2)
    };
    Some(Include { operand: operand?, is_system, is_standard, portable: file.portable.clone() })
}

const C_HEADERS: &str = "ctype errno float inttypes limits math stdarg stdbool stddef stdint stdio stdlib string time";

/// Whether the whole of a header stands behind `#pragma once` or a guard macro.
pub(super) fn is_guarded(file: &File) -> bool {
    guard_of(file.outline()).is_some()
}

fn guard_of(lines: &[Line]) -> Option<Guard<'_>> {
    if lines.first()?.is("pragma", "once") {
        return Some(Guard::Once);
    }
    let [test, define, body @ .., _] = lines else { return None };
    let name = match test.directive.as_str() {
        "ifndef" => test.operand.as_str(),
        "if" => test.operand.strip_prefix("!defined")?.trim_matches(['(', ')', ' ']),
        _ => return None,
    };
    let mut depth = 0_usize;
    for line in body {
        match line.directive.as_str() {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "endif" => depth = depth.checked_sub(1)?,
            "undef" if line.operand == name => return None,
            other if depth == 0 && other.starts_with("el") => return None,
            _ => {}
        }
    }
    let defines_it = define.directive == "define" && define.operand.split_whitespace().next() == Some(name);
    (defines_it && depth == 0 && lines.last()?.directive == "endif").then_some(Guard::Macro(name))
}
