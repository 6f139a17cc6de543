//! After any sequence of edits, a build has the bytes and the warnings of a clean one.
//!
//! `EDIT_SEQUENCES` is the number of sequences to run, and `EDIT_SEED` the first seed.

use super::compare::{rebuild_both_ways, serial_project};
use super::report::Report;
use crate::support::project::Project;
use crate::support::random::{Random, number_in};
use crate::support::toolchains::{self, Toolchain};

const EDITS_IN_A_SEQUENCE: usize = 8;

/// A compiler, and the settings of the group.
type Setup = (fn() -> Option<Toolchain>, &'static str);

/// Seeds take these in turn.
const SETUPS: [Setup; 5] = [
    (toolchains::clang22_builtin, "modules.k.sources = ['k']"),
    (
        toolchains::clang22_builtin,
        "modules.k = { sources = ['k'], debug = true }",
    ),
    (toolchains::clang19_builtin, "modules.k.sources = ['k']"),
    (
        toolchains::clang22_hip7,
        "modules.k = { sources = ['k'], flags = '-Wall -O1' }",
    ),
    (toolchains::clang22_hip7, "libraries.k.sources = ['k']"),
];

/// How many of those a run has by default. The last is for long runs.
const DEFAULT_SEQUENCES: u64 = 4;

/// The pieces with which the files start. Edits go between pieces.
const FILES: [(&str, &[&str]); 3] = [
    (
        "k/common.h",
        &[
            "inline __device__ int scaled(int x) { return x * 3; }",
            "template <class T> __device__ T twice(T x) { return x + x; }",
            "inline __device__ void rest() { asm volatile(\"s_nop 0\"); }",
            "inline __device__ void check(int x) { assert(x != 7); }",
        ],
    ),
    (
        "k/a.hip",
        &[
            "__global__ void line(int* p) { *p = scaled(*p) + __LINE__; }",
            "__global__ void checked(int* p) { check(*p); assert(p[1]); rest(); }",
        ],
    ),
    (
        "k/b.hip",
        &["__global__ void doubled(float* p) { rest(); *p = twice(*p) * p[1] + scaled(2); }"],
    ),
];

/// What an edit may add. `@` stands for a number that no other piece has.
const NEW_PIECES: [&str; 12] = [
    "",
    "// A comment.",
    "/* A comment\n   of two lines. */",
    "int declared_@(int);",
    "struct Unused@ { int a, b; };",
    "#define UNUSED_@ 1",
    "inline __device__ int unused_@() { return @; }",
    "inline int on_host_@() { return @; }",
    "#warning number @",
    "static __device__ int variable_@ = @;",
    "static __global__ void kernel_@(int* p) { *p = __LINE__; }",
    "#pragma clang fp contract(off)",
];

/// The built-in headers have no `assert`, so it is defined as the C library would.
const HEADER_START: &str = "\
#include <hip/hip_runtime.h>
#ifndef assert
__device__ const char* volatile failed;
#define TEXT(x) #x
#define PLACE(line) __FILE__ TEXT(line)
#define assert(x) ((x) || (failed = PLACE(__LINE__)))
#endif";

#[test]
fn every_build_of_a_seeded_sequence_equals_a_clean_one() {
    let first = number_in("EDIT_SEED").unwrap_or(0);
    let count = number_in("EDIT_SEQUENCES").unwrap_or(DEFAULT_SEQUENCES);
    let (mut early_stops, mut jobs) = (0, 0);
    for seed in first..first + count {
        let (toolchain, group) = SETUPS[usize::try_from(seed).unwrap() % SETUPS.len()];
        let mut package = Package::new(&need!(toolchain()), group, seed);
        Report::of_build(&package.project);
        for step in 0..EDITS_IN_A_SEQUENCE {
            println!("seed {seed}, edit {step}: {}", package.edit());
            let report = rebuild_both_ways(&mut package.project);
            early_stops += report.early_stops();
            jobs += report.jobs().len();
        }
    }
    println!("{early_stops} of {jobs} jobs stopped early");
    if count >= DEFAULT_SEQUENCES {
        assert!(early_stops * 6 >= jobs && early_stops < jobs);
    }
}

struct Package {
    project: Project,
    random: Random,
    /// The pieces of each of [`FILES`].
    pieces: Vec<Vec<Piece>>,
    edits: usize,
}

#[derive(Clone)]
struct Piece {
    text: String,
    /// Whether an edit has added it. Nothing else then needs it.
    is_added: bool,
}

impl Package {
    fn new(toolchain: &Toolchain, group: &str, seed: u64) -> Self {
        let project = serial_project(toolchain);
        // With HIP's headers a plain compile takes a second.
        let targets = if toolchain.root.is_some() {
            "gfx90a"
        } else {
            "gfx90a gfx1201"
        };
        project.manifest(&format!("targets = '{targets}'\n{group}"));
        let mut pieces = Vec::new();
        for (_, at_start) in FILES {
            let texts = at_start.iter().map(|text| (*text).to_owned());
            pieces.push(
                texts
                    .map(|text| Piece {
                        text,
                        is_added: false,
                    })
                    .collect(),
            );
        }
        let package = Self {
            project,
            random: Random::new(seed),
            pieces,
            edits: 0,
        };
        package.write();
        package
    }

    /// Makes one edit, and says what it was.
    fn edit(&mut self) -> String {
        self.edits += 1;
        // Most edits are of the header, as in a real library.
        let file = self.random.pick(&[0, 0, 0, 1, 2]);
        let pieces = &mut self.pieces[file];
        let index = self.random.below(pieces.len());
        let Piece { text, is_added } = pieces[index].clone();
        let what = match self.random.below(6) {
            0 if is_added => format!("removed {:?}", pieces.remove(index).text),
            0 | 1 if text.contains(" * ") => {
                pieces[index].text = text.replace(" * ", " * 3 * ");
                format!("changed a factor in {text:?}")
            }
            2 => {
                pieces[index..].rotate_left(1);
                format!("moved {text:?} to the end")
            }
            _ => {
                let text = self
                    .random
                    .pick(&NEW_PIECES)
                    .replace('@', &self.edits.to_string());
                let what = format!("added {text:?}");
                pieces.insert(
                    index,
                    Piece {
                        text,
                        is_added: true,
                    },
                );
                what
            }
        };
        self.write();
        format!("in {}, {what}", FILES[file].0)
    }

    fn write(&self) {
        for ((path, _), pieces) in FILES.iter().zip(&self.pieces) {
            let mut lines = vec![match *path {
                "k/common.h" => HEADER_START,
                _ => "#include \"common.h\"",
            }];
            lines.extend(pieces.iter().map(|piece| piece.text.as_str()));
            self.project.write(path, lines.join("\n") + "\n");
        }
    }
}
