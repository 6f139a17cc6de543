//! Holds our readers to the `object` crate, on files that LLVM's tools write.

use std::path::Path;
use std::process::Command;

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget};

use super::{Archive, ObjectFile, SectionKind, Symbol, SymbolKind, has_build_id, sections_of};
use crate::bundle::tests::toolchains;

/// Something of each kind of section, symbol and relocation.
const SOURCE: &str = r#"
    extern int elsewhere(const char*);
    extern int table_elsewhere[];
    static int zeros[100];
    int changing = 3;
    const int constant_with_a_long_name[] = {1, 2, 3};
    int* pointers[] = {&changing, &table_elsewhere[7], &table_elsewhere[-2]};
    __attribute__((section("a_section_with_a_long_name"))) int placed = 1;
    __attribute__((weak)) int weak(void) { return zeros[changing]++; }
    int f(void) { return elsewhere("one") + elsewhere("two") + weak(); }
"#;

/// More sections than a field of 16 bits can count, and in the last more relocations.
const MANY_SECTIONS: &str = r#"
    .macro one
    .section section_with_a_long_name_to_fill_the_table_of_names\@,"x"
    label\@: .long 0
    .endm
    .rept 66000
    one
    .endr
    .rept 66000
    .long elsewhere
    .endr
"#;

/// Runs a tool in a directory, and returns the file `out` that it must write.
fn run(directory: &Path, line: &str) -> Option<Vec<u8>> {
    let mut words = line.split(' ');
    let mut command = Command::new(toolchains::program(words.next()?)?);
    let _ = std::fs::remove_file(directory.join("out"));
    let output = command.args(words).current_dir(directory).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{line}: {stderr}");
    Some(std::fs::read(directory.join("out")).unwrap())
}

fn directory_with_sources() -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("a.c"), SOURCE).unwrap();
    std::fs::write(directory.path().join("many.s"), MANY_SECTIONS).unwrap();
    directory
}

fn assert_same_sections(bytes: &[u8]) {
    let theirs = object::File::parse(bytes).unwrap();
    let ours = sections_of(bytes).unwrap();
    // `object` leaves out the empty first section of an ELF file.
    let skipped = usize::from(theirs.format() == object::BinaryFormat::Elf);
    assert_eq!(ours.len(), skipped + theirs.sections().count());
    for (ours, theirs) in ours[skipped..].iter().zip(theirs.sections()) {
        let name = theirs.name().unwrap();
        assert_eq!(ours.name.text(), name);
        assert_eq!(ours.bytes, theirs.data().unwrap(), "{name}");
        let kind = match theirs.kind() {
            object::SectionKind::Text => SectionKind::Code,
            object::SectionKind::Data => SectionKind::Data,
            object::SectionKind::ReadOnlyData => SectionKind::ReadOnlyData,
            object::SectionKind::ReadOnlyString => SectionKind::Strings,
            object::SectionKind::Metadata | object::SectionKind::Linker => SectionKind::ForLinker,
            _ => SectionKind::Other,
        };
        assert_eq!(ours.kind, kind, "{name}");
    }
}

fn assert_same_symbol(file: &ObjectFile<'_>, ours: &Symbol<'_>, theirs: &object::Symbol<'_, '_>) {
    // The name of a COFF file's source stands in further records, which we do not read.
    if theirs.kind() == object::SymbolKind::File {
        return;
    }
    let name = theirs.name().unwrap();
    let kind = match theirs.kind() {
        object::SymbolKind::Text => SymbolKind::Function,
        object::SymbolKind::Data => SymbolKind::Variable,
        object::SymbolKind::Section => SymbolKind::Section,
        _ => SymbolKind::Other,
    };
    assert_eq!((ours.name.text(), ours.kind), (name, kind));
    assert_eq!(ours.is_global, theirs.is_global(), "{name}");
    assert_eq!(ours.is_undefined, theirs.is_undefined(), "{name}");
    // COFF counts its sections from 1.
    let number = ours.section.map(|index| index + usize::from(file.is_coff));
    assert_eq!(
        number,
        theirs.section_index().map(|index| index.0),
        "{name}"
    );
    if ours.section.is_some() {
        assert_eq!(ours.address, theirs.address(), "{name}");
    }
    assert!(file.is_coff || ours.size == theirs.size(), "{name}");
}

fn assert_same_object(bytes: &[u8]) {
    assert_same_sections(bytes);
    let theirs = object::File::parse(bytes).unwrap();
    let ours = ObjectFile::parse(bytes).unwrap();
    assert_eq!(ours.symbols.len(), theirs.symbols().count());
    for (symbol, expected) in ours.symbols.iter().zip(theirs.symbols()) {
        assert_same_symbol(&ours, symbol, &expected);
    }

    let relocations = ours
        .sections
        .iter()
        .flat_map(|section| &section.relocations);
    let expected = theirs.sections().flat_map(|section| section.relocations());
    let expected: Vec<_> = expected.collect();
    assert!(expected.len() >= 5);
    assert_eq!(relocations.clone().count(), expected.len());
    for (relocation, (offset, expected)) in relocations.zip(expected) {
        assert_eq!(relocation.offset, offset);
        assert!(ours.is_coff || relocation.addend == expected.addend());
        let RelocationTarget::Symbol(index) = expected.target() else {
            assert_eq!(relocation.symbol, None);
            continue;
        };
        let symbol = &ours.symbols[relocation.symbol.unwrap()];
        assert_same_symbol(&ours, symbol, &theirs.symbol_by_index(index).unwrap());
    }
}

/// Reads every cut of a file, and the file with each of its bytes changed.
fn assert_damage_causes_no_panic(bytes: &[u8]) {
    let mut refusals = 0;
    for index in 0..bytes.len() {
        let mut changed = bytes.to_vec();
        changed[index] ^= 0xff;
        for damaged in [&bytes[..index], &changed] {
            refusals += usize::from(ObjectFile::parse(damaged).is_err());
            has_build_id(damaged);
        }
    }
    assert!(refusals >= bytes.len(), "every cut must be refused");
}

#[test]
fn objects_of_every_format() {
    let directory = directory_with_sources();
    for flags in [
        "--target=x86_64-linux-gnu",
        "--target=x86_64-linux-gnu -Wa,--crel,--allow-experimental-crel",
        "--target=aarch64-linux-gnu",
        "--target=i686-linux-gnu",
        "--target=powerpc64-linux-gnu",
        "--target=powerpc-linux-gnu",
        "--target=x86_64-pc-windows-msvc",
        "--target=aarch64-pc-windows-msvc",
    ] {
        let line = format!("clang-22 {flags} -ffunction-sections -c a.c -o out");
        let Some(bytes) = run(directory.path(), &line) else {
            return;
        };
        assert_same_object(&bytes);
        assert_damage_causes_no_panic(&bytes);
    }
}

#[test]
fn objects_with_very_many_sections() {
    let directory = directory_with_sources();
    for target in ["x86_64-linux-gnu", "x86_64-pc-windows-msvc"] {
        let line = format!("clang-22 --target={target} -c many.s -o out");
        let Some(bytes) = run(directory.path(), &line) else {
            return;
        };
        assert_same_object(&bytes);
    }
}

#[test]
fn linked_files_and_their_build_ids() {
    let directory = directory_with_sources();
    let link = "clang-22 -fuse-ld=lld -nostdlib -shared a.c -o out";
    for (flags, is_identified) in [
        ("-fPIC -Wl,--build-id=sha1", true),
        ("-fPIC -Wl,--build-id=none", false),
        ("--target=x86_64-pc-windows-msvc -Wl,/noentry,/force", false),
    ] {
        let Some(bytes) = run(directory.path(), &format!("{link} {flags}")) else {
            return;
        };
        assert_same_sections(&bytes);
        assert_eq!(has_build_id(&bytes), is_identified, "{flags}");
    }
}

#[test]
fn archives_of_every_form() {
    let directory = directory_with_sources();
    let long_name = "an_object_with_a_long_name.o";
    let Some(object) = run(directory.path(), "clang-22 -c a.c -o out") else {
        return;
    };
    std::fs::write(directory.path().join(long_name), object).unwrap();
    std::fs::write(directory.path().join("odd"), "123").unwrap();
    for form in ["gnu", "bsd", "coff"] {
        let line = format!("llvm-ar-22 --format={form} rc out odd a.c {long_name}");
        let Some(bytes) = run(directory.path(), &line) else {
            return;
        };
        let ours = Archive::read(&bytes);
        assert_eq!((ours.members.len(), ours.damage), (3, None), "{form}");
        let theirs = ArchiveFile::parse(&*bytes).unwrap().members();
        for (member, expected) in ours.members.iter().zip(theirs.map(Result::unwrap)) {
            assert_eq!(member.name.as_bytes(), expected.name());
            assert_eq!(
                &bytes[member.range.clone()],
                expected.data(&*bytes).unwrap()
            );
        }
        // The last member has symbols, so a cut before it shows in the index. BSD's is not read.
        for length in ours.members[0].range.start..bytes.len() - 1 {
            let damage = Archive::read(&bytes[..length]).damage;
            assert!(damage.is_some() || form == "bsd", "{form} at {length}");
        }
    }
}
