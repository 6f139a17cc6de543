//! Reading ELF and COFF files, PE images and archives, as far as this crate looks into them.
//!
//! The `object` crate does this and much more, but to compile it and its generic code would add a
//! fifth to every user's first build. Tests hold these readers to its answers.

mod archive;
mod coff;
mod elf;
mod elf_relocations;
mod fields;
mod file;
mod parts;

pub(super) use archive::Archive;
pub(super) use elf::Elf;
pub(crate) use elf::{has_build_id, length_of_object};
pub(crate) use file::FileKind;
#[cfg(feature = "cli")]
pub(crate) use file::is_for_windows;
pub(super) use file::{ObjectFile, sections_of};
pub(super) use parts::{Machine, Relocation, Section, SectionKind, Symbol, SymbolKind};

#[cfg(test)]
mod tests;
