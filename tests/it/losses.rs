//! What the table says that a chip loses in its generic, against what the compilers make of both.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::path::Path;
use std::process::Command;

use hip_build::target::Processor;

use crate::support::project::Project;
use crate::support::run;
use crate::support::toolchains::{self, Toolchain};

/// Ordinary code for which some chips have an instruction of their own.
const IDIOMS: &str = r#"
#define KERNEL extern "C" __attribute__((global)) void
#define LANE __builtin_amdgcn_workitem_id_x()
KERNEL absolute_difference(unsigned* p) {
  unsigned a = p[LANE], b = p[LANE + 64];
  p[LANE] = (a > b ? a : b) - (a < b ? a : b) + p[LANE + 128];
}
KERNEL mixed_precision(float* p, _Float16* h) { p[LANE] = (float)h[LANE] * (float)h[LANE + 64] + p[LANE]; }
KERNEL same_in_all_lanes(float* p, float a, float b) { *p = a * b + 1.5f; }
KERNEL doubles(double* p) { p[LANE] = p[LANE] * p[LANE + 64] + p[LANE + 128]; }
KERNEL bits(unsigned* p) { p[LANE] = ~(p[LANE] ^ p[LANE + 64]) & (p[LANE + 128] | 5); }
"#;

/// The number of waves that can run this at once shows how many vector registers a chip has.
const MANY_REGISTERS: &str = r#"KERNEL many_registers() { asm volatile("" ::: "v250"); }"#;

/// Instructions that neither an idiom nor `__has_builtin` shows, each with a chip that has it.
const IN_ASSEMBLY: [(&str, &str); 2] = [
    ("gfx904", "v_fma_mix_f32 v0, v1, v2, v3"),
    ("gfx1013", "image_bvh_intersect_ray v[0:3], v[0:10], s[0:3]"),
];

/// The names of all GPU builtins, from the strings in the compiler's library.
fn builtins_of(clang: &Path) -> BTreeSet<String> {
    let libraries = run(Command::new("ldd").arg(clang));
    let mut words = libraries.split_whitespace();
    let library = words.find(|word| word.starts_with('/') && word.contains("libclang-cpp"));
    let pattern = "__builtin_amdgcn_[A-Za-z0-9_]+";
    let names = run(Command::new("grep").args(["-aoE", pattern, library.unwrap()]));
    names.lines().map(str::to_owned).collect()
}

/// The idioms, and a kernel whose assembly has a comment for each builtin that exists.
fn probe_source(builtins: &BTreeSet<String>) -> String {
    let mut source = format!("{IDIOMS}{MANY_REGISTERS}\nKERNEL builtins() {{\n");
    for name in builtins {
        writeln!(
            source,
            "#if __has_builtin({name})\nasm volatile(\"; {name}\");\n#endif"
        )
        .unwrap();
    }
    source + "}\n"
}

/// What the assembly of the probe shows of a processor.
struct Abilities {
    builtins_and_instructions: BTreeSet<String>,
    /// The occupancy of [`MANY_REGISTERS`].
    waves: u32,
}

/// Compiles the probe. The result is `None` if the compiler does not know the processor.
fn abilities(clang: &Path, source: &Path, processor: &Processor) -> Option<Abilities> {
    let mut command = Command::new(clang);
    command.args([
        "-x",
        "hip",
        "--cuda-device-only",
        "-nogpuinc",
        "-nogpulib",
        "-O3",
        "-S",
        "-o-",
    ]);
    command.args(["-fgpu-flush-denormals-to-zero", "-mcode-object-version=6"]);
    let output = command
        .arg(format!("--offload-arch={}", processor.name()))
        .arg(source)
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    if stderr.contains("invalid target ID") || stderr.contains("unsupported HIP gpu architecture") {
        return None;
    }
    assert!(output.status.success(), "{stderr}");
    let assembly = String::from_utf8(output.stdout).unwrap();
    let prefixes = ["__builtin_amdgcn_", "v_", "s_", "ds_", "global_"];
    let words = assembly.split_whitespace();
    let names = words.filter(|word| prefixes.iter().any(|prefix| word.starts_with(prefix)));
    let (_, kernel) = assembly.split_once("\nmany_registers:").unwrap();
    let (_, occupancy) = kernel.split_once("; Occupancy: ").unwrap();
    Some(Abilities {
        builtins_and_instructions: names.map(str::to_owned).collect(),
        waves: occupancy.lines().next().unwrap().parse().unwrap(),
    })
}

/// Whether the assembler takes the chip's instruction of [`IN_ASSEMBLY`], but not for the generic.
fn loses_in_assembly(clang: &Path, chip: &Processor, generic: &Processor) -> bool {
    IN_ASSEMBLY.iter().any(|&(name, instruction)| {
        name == chip.name()
            && assembles(clang, instruction, chip)
            && !assembles(clang, instruction, generic)
    })
}

fn assembles(clang: &Path, instruction: &str, processor: &Processor) -> bool {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("one.s"), format!("{instruction}\n")).unwrap();
    let mut command = Command::new(clang);
    command.args([
        "--target=amdgcn-amd-amdhsa",
        "-mcode-object-version=6",
        "-c",
        "one.s",
    ]);
    command.arg(format!("-mcpu={}", processor.name()));
    command
        .current_dir(&directory)
        .output()
        .unwrap()
        .status
        .success()
}

fn hold_against(clang: &Path) {
    let builtins = builtins_of(clang);
    assert!(builtins.len() > 500, "{builtins:?}");
    let directory = tempfile::tempdir().unwrap();
    let source = directory.path().join("probe.hip");
    std::fs::write(&source, probe_source(&builtins)).unwrap();

    let (mut compared, mut wrong) = (0, Vec::new());
    for generic in Processor::all().iter().filter(|row| row.is_generic()) {
        let Some(of_generic) = abilities(clang, &source, generic) else {
            continue;
        };
        for member in generic.members() {
            let Some(of_member) = abilities(clang, &source, member) else {
                continue;
            };
            compared += 1;
            let differences: Vec<_> = of_member
                .builtins_and_instructions
                .symmetric_difference(&of_generic.builtins_and_instructions)
                .collect();
            let loses_instructions =
                !differences.is_empty() || loses_in_assembly(clang, member, generic);
            let loses_registers = of_member.waves > of_generic.waves;

            let loss = member.loss().unwrap_or_default();
            // The time that hazard workarounds take cannot be seen without a GPU.
            let names_instructions = !loss.is_empty() && !loss.contains("hazard workarounds");
            if loses_instructions != names_instructions
                || loses_registers != loss.contains("vector registers")
            {
                wrong.push(format!(
                    "{}: {loss:?}, but {differences:?} and {} waves against {}",
                    member.name(),
                    of_member.waves,
                    of_generic.waves
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(compared >= 29, "only {compared} chips were compared");
}

#[test]
fn agree_with_clang_22() {
    hold_against(&need!(toolchains::clang(22)));
}

#[test]
fn agree_with_clang_23() {
    hold_against(&need!(toolchains::clang(23)));
}

#[test]
fn agree_with_clang_24() {
    hold_against(&need!(toolchains::clang(24)));
}

#[test]
fn gfx1250_collapses_only_when_asked_to_and_then_without_wmma() {
    let toolchain = Toolchain {
        root: None,
        ..need!(toolchains::clang24_hip7())
    };
    let project = Project::new(&toolchain);
    project
        .write("k/a.hip", IDIOMS)
        .modules("gfx1250", "min-hip = '7.17'");
    assert_eq!(project.build(&[]).compiled(), ["k/a.hip gfx1250"]);

    project.modules("gfx1250", "min-hip = '7.17'\ncollapse = 'all'");
    let report = project.build(&[]).json();
    let image = &report["groups"][0]["sources"][0]["images"][0];
    assert_eq!(image["target"], "gfx12-5-generic");
    assert!(
        image["reason"].as_str().unwrap().contains("v_sad_u32"),
        "{image}"
    );
    assert!(!image["features"].to_string().contains("wmma"), "{image}");
}
