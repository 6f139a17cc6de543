//! Assembling a package from a seed. Each of its sources is one case.

use std::fmt::Write;

use super::pieces::{self, Piece};
use crate::plain_route::chip_tests::{self, DECOYS, TESTS, TRIGRAPH_TESTS};
use crate::plain_route::report::mark;
use crate::support::project::Project;
use crate::support::random::Random;
use crate::support::toolchains::{self, Toolchain};

/// The mark of the branch that no chip test leads to.
const DEFAULT_BRANCH: u32 = 0;

/// What the packages of some seeds have in common.
struct Shape {
    toolchain: fn() -> Option<Toolchain>,
    /// The table of the group in the manifest.
    group: &'static str,
    sources: usize,
    target_lists: &'static [&'static [&'static str]],
    /// One source in this many asks for its chip.
    rarity_of_chip_tests: usize,
}

/// A plain compile with HIP's headers takes ten times as long, so those packages have one image, of
/// a small family.
const FEW_TARGETS: &[&[&str]] = &[&["gfx1201"], &["gfx1200"], &["gfx1201"], &["gfx90a"]];
const MORE_TARGETS: &[&[&str]] = &[
    &["gfx1200", "gfx1201"],
    &["gfx90a", "gfx1201"],
    &["gfx1030", "gfx1031"],
];

/// Seeds take these in turn, so that a short run has the first few for certain.
const SHAPES: [Shape; 5] = [
    Shape {
        toolchain: toolchains::clang22_hip7,
        group: "modules.k",
        sources: 12,
        target_lists: FEW_TARGETS,
        rarity_of_chip_tests: 6,
    },
    Shape {
        toolchain: toolchains::clang22_builtin,
        group: "modules.k",
        sources: 16,
        target_lists: MORE_TARGETS,
        rarity_of_chip_tests: 2,
    },
    Shape {
        toolchain: toolchains::clang22_hip7,
        group: "libraries.k",
        sources: 6,
        target_lists: FEW_TARGETS,
        rarity_of_chip_tests: 6,
    },
    Shape {
        toolchain: toolchains::clang19_builtin,
        group: "modules.k",
        sources: 16,
        target_lists: MORE_TARGETS,
        rarity_of_chip_tests: 2,
    },
    Shape {
        toolchain: toolchains::clang22_hip64,
        group: "modules.k",
        sources: 12,
        target_lists: FEW_TARGETS,
        rarity_of_chip_tests: 6,
    },
];

/// A package that is ready to build.
pub(super) struct Package {
    pub(super) project: Project,
    pub(super) toolchain: Toolchain,
    pub(super) cases: Vec<Case>,
    pub(super) has_debug_information: bool,
}

/// One source.
pub(super) struct Case {
    pub(super) name: String,
    /// Whether it includes the toolchain's headers under `#if`.
    pub(super) has_conditional_includes: bool,
    /// Each listed chip, with the mark of the branch that it must take.
    pub(super) branches: Vec<(&'static str, u32)>,
}

/// The package of a seed, unless this machine lacks its toolchain.
pub(super) fn assemble(seed: u64) -> Option<Package> {
    let shape = &SHAPES[usize::try_from(seed).unwrap() % SHAPES.len()];
    let toolchain = (shape.toolchain)()?;
    let mut random = Random::new(seed);
    let mut project = Project::new(&toolchain);
    // With one slot, headers are precompiled even for one image.
    project.set("HIPBUILD_JOBS", "1");
    let mut writer = Writer {
        project,
        shape,
        chips: random.pick(shape.target_lists),
        has_hip: toolchain.root.is_some(),
        has_trigraphs: random.one_in(3),
        random,
        pieces_used: 0,
    };
    let flags = writer.write_manifest(seed);
    let includes = writer.toolchain_includes();
    let shared_statements = writer.write_shared_header(&includes);
    let mut cases = Vec::new();
    for index in 0..shape.sources {
        cases.push(writer.write_case(index, &includes, &shared_statements));
    }
    Some(Package {
        project: writer.project,
        toolchain,
        cases,
        has_debug_information: flags.contains(&"-g"),
    })
}

/// Writes the files of one package.
struct Writer {
    project: Project,
    shape: &'static Shape,
    chips: &'static [&'static str],
    has_hip: bool,
    has_trigraphs: bool,
    random: Random,
    pieces_used: usize,
}

/// Declarations, and the statements by which a kernel uses them.
#[derive(Default)]
struct Code {
    declarations: String,
    statements: String,
}

impl Writer {
    /// Writes the manifest, and returns its flags.
    fn write_manifest(&mut self, seed: u64) -> Vec<&'static str> {
        let mut flags = self.random.pick_some(pieces::COMMON_FLAGS, 3);
        if self.has_trigraphs {
            flags.push("-trigraphs");
        }
        // This is not left to chance, so that no short run can lose its shortcuts in every package.
        if seed % 7 == 6 {
            flags.push(self.random.pick(pieces::RARE_FLAGS));
        }
        let (targets, line, group) = (self.chips.join(" "), flags.join(" "), self.shape.group);
        self.project.manifest(&format!(
            "targets = \"{targets}\"\nflags = \"{line}\"\n{group}.sources = [\"k\"]"
        ));
        self.project
            .write("forced.h", "#define HIP_TEMPLATE_KERNEL_LAUNCH\n");
        flags
    }

    /// The includes with which all sources start, directly or through a header.
    fn toolchain_includes(&mut self) -> String {
        let mut lines = String::from("#include <hip/hip_runtime.h>\n");
        if self.has_hip {
            for header in self.random.pick_some(pieces::MORE_HEADERS, 1) {
                writeln!(lines, "#include <{header}>").unwrap();
            }
        }
        lines
    }

    /// Writes `common.h`, and returns the statements that use it.
    fn write_shared_header(&mut self, includes: &str) -> String {
        let code = self.code(5);
        self.write_header("common", &format!("{includes}{}", code.declarations));
        code.statements
    }

    fn write_case(&mut self, index: usize, includes: &str, shared_statements: &str) -> Case {
        let name = format!("case{index:02}");
        let mut start = self.opening(index);
        let mut statements = String::new();
        let has_conditional_includes = index % 3 == 1;
        if has_conditional_includes {
            write!(
                start,
                "#ifdef __CUDACC__\n#include <cuda.h>\n#else\n{includes}#endif\n"
            )
            .unwrap();
        }
        if self.random.one_in(2) {
            start.push_str(includes);
        } else {
            start.push_str("#include \"common.h\"\n");
            statements.push_str(shared_statements);
        }
        let mut text = self.inline_or_in_header(&format!("{name}_start"), start);

        let code = self.code(3);
        text.push_str(&code.declarations);
        statements.push_str(&code.statements);
        let (choice, branches) = self.choice_of_branch();
        text.push_str(&self.inline_or_in_header(&format!("{name}_choice"), choice));
        writeln!(
            text,
            "extern \"C\" __global__ void {name}(int* p, float* x) {{"
        )
        .unwrap();
        writeln!(
            text,
            "  constexpr int branch = MY_BRANCH;\n  p[0] = branch;"
        )
        .unwrap();
        writeln!(text, "{}{statements}}}", pieces::WITNESSES).unwrap();
        self.write_file(&format!("k/{name}.hip"), &text);
        Case {
            name,
            has_conditional_includes,
            branches,
        }
    }

    /// What stands before a source's includes.
    fn opening(&mut self, index: usize) -> String {
        let mut lines = self.random.pick_some(pieces::PLAIN_OPENINGS, 3);
        // This is the likeliest way for a real source to change HIP's header, so every package has
        // it.
        if index % 5 == 2 {
            lines.push("#define @DEFINE@");
        }
        if self.random.one_in(3) {
            let place = self.random.below(lines.len() + 1);
            lines.insert(place, self.random.pick(pieces::AWKWARD_OPENINGS));
        }
        lines.push("");
        lines
            .join("\n")
            .replace("@DEFINE@", self.random.pick(pieces::SWITCHES))
    }

    fn code(&mut self, most_pieces: usize) -> Code {
        let mut choices: Vec<Piece> = pieces::DEVICE_PIECES.to_vec();
        if self.has_hip {
            choices.extend(pieces::HOST_PIECES);
        }
        let mut code = Code::default();
        for (declarations, statement) in self.random.pick_some(&choices, most_pieces) {
            self.pieces_used += 1;
            let id = format!("_{}", self.pieces_used);
            writeln!(code.declarations, "{}", declarations.replace("@ID@", &id)).unwrap();
            writeln!(code.statements, "  {}", statement.replace("@ID@", &id)).unwrap();
        }
        code
    }

    /// Lines that define `MY_BRANCH` as a mark, and the mark that each listed chip must get.
    fn choice_of_branch(&mut self) -> (String, Vec<(&'static str, u32)>) {
        let mut branches: Vec<_> = self
            .chips
            .iter()
            .map(|chip| (*chip, DEFAULT_BRANCH))
            .collect();
        let (mut lines, mut expression) = (String::new(), mark(DEFAULT_BRANCH));
        if self.random.one_in(self.shape.rarity_of_chip_tests) {
            // Chips that share a branch may share a generic too, which then needs one of their
            // macros.
            let has_one_branch = self.random.one_in(3);
            let is_decoy = self.random.one_in(4);
            for (own_mark, (chip, branch)) in (1..).zip(&mut branches) {
                // One family at most is asked for, and the chip of the other must be left alone.
                if *chip == "gfx90a" {
                    continue;
                }
                let chosen = if has_one_branch { 1 } else { own_mark };
                let answer = format!("MY_ANSWER_{own_mark}");
                lines.push_str(&self.chip_test(chip, &answer, is_decoy));
                expression = format!("{answer} ? {} : {expression}", mark(chosen));
                if !is_decoy {
                    *branch = chosen;
                }
            }
        }
        writeln!(lines, "#define MY_BRANCH ({expression})").unwrap();
        (lines, branches)
    }

    /// Lines that define `answer` as true on this chip alone, or for a decoy on none.
    fn chip_test(&mut self, chip: &str, answer: &str, is_decoy: bool) -> String {
        if is_decoy {
            return chip_tests::ask(self.random.pick(DECOYS).1, chip, answer);
        }
        if self.random.one_in(12) {
            let name = self.random.pick(&[
                "__amdgcn_processor__",
                "__amdgcn_pro\\\ncessor__",
                "__amdgcn_target_id__",
            ]);
            let test = format!("(__builtin_strcmp({name}, \"{chip}\") == 0)");
            return format!(
                "#ifdef __HIP_DEVICE_COMPILE__\n#define {answer} {test}\n#else\n#define {answer} \
                 0\n#endif\n"
            );
        }
        let forms = if self.has_trigraphs && self.random.one_in(3) {
            TRIGRAPH_TESTS
        } else {
            TESTS
        };
        chip_tests::ask(self.random.pick(forms).1, chip, answer)
    }

    /// The lines themselves, or the include of a new header that has them.
    fn inline_or_in_header(&mut self, name: &str, lines: String) -> String {
        if !self.random.one_in(3) {
            return lines;
        }
        self.write_header(name, &lines);
        format!("#include \"{name}.h\"\n")
    }

    fn write_header(&mut self, name: &str, body: &str) {
        let guard = format!("MY_{}_H", name.to_uppercase());
        let text = match self.random.below(4) {
            0 => format!("#ifndef {guard}\n#define {guard}\n{body}#endif\n"),
            1 => format!(
                "// A licence.\n#if !defined({guard})\n#define {guard} 1\n{body}#endif // \
                 {guard}\n"
            ),
            2 => format!("#pragma once\n{body}"),
            _ => body.to_owned(),
        };
        self.write_file(&format!("k/{name}.h"), &text);
    }

    /// Writes a file as some editor might have saved it.
    fn write_file(&mut self, path: &str, text: &str) {
        let saved = match self.random.below(16) {
            0..=3 => text.replace('\n', "\r\n"),
            4 => text.replace('\n', "\r"),
            5 => format!("\u{feff}{text}"),
            6 => text.trim_end().to_owned(),
            _ => text.to_owned(),
        };
        self.project.write(path, saved);
    }
}
