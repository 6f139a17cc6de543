//! The one table of the compiler flags that we know, and what each kind of flag allows.
//!
//! A flag belongs here once someone has worked out what it does to every shortcut. A flag that is
//! missing still works: it only costs time.

const USE_WAVE_SIZE: &str =
    "use the `wave-size` setting, which keeps the macro and the image in agreement";
const USE_TARGETS: &str =
    "list the GPUs in `targets`, with their xnack and sramecc settings, as in \"gfx90a:xnack-\"";

/// A way to save work, which must give the result of the plain compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shortcut {
    /// One image of a generic target for several chips.
    Collapse,
    Pch,
    /// Running clang's front end and lld without its driver.
    Frontend,
    /// Our own cache, and that of sccache or ccache.
    Cache,
}

impl Shortcut {
    pub(crate) const ALL: [Self; 4] = [Self::Collapse, Self::Pch, Self::Frontend, Self::Cache];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Collapse => "generic targets",
            Self::Pch => "precompiled headers",
            Self::Frontend => "the direct front end",
            Self::Cache => "the cache",
        }
    }
}

/// What a flag does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FlagKind {
    /// Defines a macro or removes one.
    Macro,
    IncludeDirectory,
    /// Adds a directory that only `#include "name"` searches.
    QuoteDirectory,
    /// Adds the `include` directory of an installation. Our own flags choose the rest of the
    /// installation.
    Installation,
    /// Names other device libraries than the toolchain's. We know neither their content nor their
    /// targets.
    DeviceLibraries,
    /// Repeats what we tell the compiler ourselves.
    Redundant,
    ForcedInclude,
    /// Changes preprocessing, the language or the layout of types.
    Language,
    /// Like `Language`, with a meaning that depends on the machine that compiles.
    Native,
    OpenMp,
    /// Changes the compiler's own include directories or configuration files, so that it must be
    /// asked for them.
    Defaults,
    /// Changes only the machine code, the diagnostics or the host's link.
    CodeGeneration,
    /// Passes an option to LLVM, whose value may be a file.
    Backend,
    /// Passes an option to the assembler, which may then read any file.
    Assembler,
    CodeObjectVersion,
    /// Puts the names of the source's files into the output, as debug information and sanitizers
    /// do.
    Instrumentation,
    /// Names a file that code generation reads.
    ReadsFile,
    /// Makes the compiler write further files beside its output.
    WritesFiles,
    /// The same, with a spelling that writes into the working directory.
    SaveTemps,
    /// Leaves work to a link by clang, which a library does not get.
    LinkTime,
    /// Chooses GPUs, which only the plan may do.
    ChoosesTarget,
    /// Would make an image differ from its plan in another way. The text says what to do instead.
    Refused(&'static str),
    /// Hands its value to the front end unseen by the driver.
    Forwards,
    Unknown,
}

impl FlagKind {
    /// Whether the shortcut is known to give the plain compile's result with a flag of this kind.
    pub(crate) fn allows(self, shortcut: Shortcut) -> bool {
        match self {
            Self::Macro
            | Self::IncludeDirectory
            | Self::QuoteDirectory
            | Self::Installation
            | Self::Redundant
            | Self::ForcedInclude
            | Self::Language
            | Self::Defaults
            | Self::CodeGeneration
            | Self::Backend
            | Self::CodeObjectVersion => true,
            Self::OpenMp | Self::Instrumentation | Self::ReadsFile => shortcut != Shortcut::Pch,
            Self::DeviceLibraries => matches!(shortcut, Shortcut::Pch | Shortcut::Frontend),
            Self::Native => shortcut != Shortcut::Cache,
            Self::WritesFiles | Self::SaveTemps => shortcut == Shortcut::Collapse,
            Self::Assembler
            | Self::LinkTime
            | Self::ChoosesTarget
            | Self::Refused(_)
            | Self::Forwards
            | Self::Unknown => false,
        }
    }

    /// Whether the compiler may write files that we do not know of.
    pub(crate) fn may_write_files(self) -> bool {
        !self.allows(Shortcut::Frontend)
    }

    /// Whether host and device code could disagree about a type unless both get a flag of this
    /// kind.
    pub(super) fn may_change_layout(self) -> bool {
        !matches!(
            self,
            Self::CodeGeneration
                | Self::Backend
                | Self::Assembler
                | Self::CodeObjectVersion
                | Self::Instrumentation
                | Self::ReadsFile
                | Self::WritesFiles
                | Self::SaveTemps
                | Self::LinkTime
                | Self::ChoosesTarget
        )
    }

    /// What to do instead, if a flag of this kind is never allowed.
    pub(super) fn refusal(self) -> Option<&'static str> {
        match self {
            Self::ChoosesTarget => Some(USE_TARGETS),
            Self::Refused(fix) => Some(fix),
            _ => None,
        }
    }
}

/// How the flags of a row are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    /// Just the name. For one that starts with `-f` or `-m`, also its `-fno-` or `-mno-` twin.
    Switch,
    /// The name and anything after it, which is its value.
    Prefix,
    /// The name and a value, which is joined to it or is the next argument. A long name is joined
    /// with `=`.
    Value,
}

/// Each row has names with spaces between them. Of several names that fit a flag, the longest
/// counts.
const TABLE: &[(FlagKind, Form, &str)] = &[
    (
        FlagKind::Macro,
        Form::Value,
        "-D -U --define-macro --undefine-macro",
    ),
    (
        FlagKind::IncludeDirectory,
        Form::Value,
        "-I -isystem -idirafter --include-directory --include-directory-after",
    ),
    (FlagKind::QuoteDirectory, Form::Value, "-iquote"),
    (
        FlagKind::Installation,
        Form::Prefix,
        "--rocm-path= --hip-path=",
    ),
    (
        FlagKind::DeviceLibraries,
        Form::Prefix,
        "--hip-device-lib-path= --rocm-device-lib-path=",
    ),
    (FlagKind::Redundant, Form::Switch, "-xhip --language=hip"),
    // `Flag::read` makes an exception for `-x hip`.
    (FlagKind::Unknown, Form::Value, "-x"),
    (FlagKind::ForcedInclude, Form::Value, "-include --include"),
    (
        FlagKind::Language,
        Form::Switch,
        "-fexceptions -fcxx-exceptions -frtti -fshort-enums -fshort-wchar -fsigned-char \
         -funsigned-char -fchar8_t -fpack-struct -mms-bitfields -fms-extensions -fdeclspec \
         -fgnu-keywords -fsized-deallocation -faligned-allocation -faligned-new -fcoroutines \
         -ftrigraphs -trigraphs -pthread -nogpuinc -m64 -fpermissive -fcuda-host-device-constexpr \
         -fgpu-defer-diag -fgpu-exclude-wrong-side-overloads -fgpu-allow-device-init \
         -foffload-implicit-host-device-templates -fhip-new-launch-api -mfma -mf16c -mbmi -mbmi2 \
         -mpopcnt -mlzcnt -mssse3 -maes -mpclmul -mcx16",
    ),
    (
        FlagKind::Language,
        Form::Prefix,
        "-std= --std= -fpack-struct= -fclang-abi-compat= -fms-runtime-lib= -fgpu-default-stream= \
         -march= -msse -mno-sse -mavx -mno-avx -ffile-prefix-map= -fmacro-prefix-map= \
         -ftemplate-depth -fbracket-depth= -fconstexpr-depth= -fconstexpr-steps= --driver-mode=g++",
    ),
    (
        FlagKind::Native,
        Form::Switch,
        "-march=native -mtune=native",
    ),
    (
        FlagKind::OpenMp,
        Form::Switch,
        "-fopenmp -fopenmp-simd -static-openmp",
    ),
    (FlagKind::OpenMp, Form::Prefix, "-fopenmp="),
    (
        FlagKind::Defaults,
        Form::Switch,
        "-nostdinc -nostdinc++ -nostdlibinc -nobuiltininc --no-default-config",
    ),
    (
        FlagKind::Defaults,
        Form::Prefix,
        "-stdlib= --stdlib= --gcc-toolchain= --gcc-install-dir= --gcc-triple=",
    ),
    (
        FlagKind::Defaults,
        Form::Value,
        "--sysroot -isysroot -stdlib++-isystem -cxx-isystem --config --target -target",
    ),
    // Optimisation and floating point.
    (
        FlagKind::CodeGeneration,
        Form::Switch,
        "-O -O0 -O1 -O2 -O3 -O4 -Os -Oz -Og -Ofast -ffast-math -fmath-errno -ffinite-math-only \
         -fhonor-nans -fhonor-infinities -fsigned-zeros -ftrapping-math -frounding-math \
         -fassociative-math -freciprocal-math -fapprox-func -funsafe-math-optimizations \
         -funroll-loops -fvectorize -fslp-vectorize -ftree-vectorize -finline -finline-functions \
         -fbuiltin -fstrict-aliasing -fstrict-overflow -fstrict-enums -fwrapv -ftrapv \
         -fdelete-null-pointer-checks -fjump-tables -fmerge-all-constants -foptimize-sibling-calls",
    ),
    (
        FlagKind::CodeGeneration,
        Form::Prefix,
        "-ffp-contract= -ffp-model= -ffp-exception-behavior= -fdenormal-fp-math -fno-builtin- \
         -mtune= -ftrivial-auto-var-init=",
    ),
    // Device code.
    (
        FlagKind::CodeGeneration,
        Form::Switch,
        "-munsafe-fp-atomics -fatomic-fine-grained-memory -fatomic-remote-memory \
         -fatomic-ignore-denormal-mode -fgpu-flush-denormals-to-zero \
         -fcuda-flush-denormals-to-zero -fgpu-approx-transcendentals \
         -fcuda-approx-transcendentals -fhip-fp32-correctly-rounded-divide-sqrt \
         -fhip-kernel-arg-name -foffload-uniform-block -fgpu-sanitize -mcumode -mtgsplit \
         -mamdgpu-ieee -mamdgpu-precise-memory-op -fno-gpu-rdc -fno-cuda-rdc \
         --no-offload-new-driver -nogpulib",
    ),
    (
        FlagKind::CodeGeneration,
        Form::Prefix,
        "--gpu-max-threads-per-block= -fgpu-inline-threshold= -mprintf-kind= -parallel-jobs= \
         --offload-jobs=",
    ),
    // Host code and its hardening.
    (
        FlagKind::CodeGeneration,
        Form::Switch,
        "-fPIC -fpic -fPIE -fpie -fplt -fcommon -ffunction-sections -fdata-sections \
         -fomit-frame-pointer -momit-leaf-frame-pointer -fvisibility-inlines-hidden \
         -fsemantic-interposition -fthreadsafe-statics -funwind-tables \
         -fasynchronous-unwind-tables -fstack-protector -fstack-protector-strong \
         -fstack-protector-all -fstack-clash-protection -fcf-protection -fident -ffat-lto-objects \
         -fno-lto -pipe -c -g0 -Wa,--noexecstack -mred-zone -mstackrealign",
    ),
    (
        FlagKind::CodeGeneration,
        Form::Prefix,
        "-fvisibility= -fcf-protection= -mbranch-protection= -mtls-dialect= -fdebug-prefix-map= \
         -fno-sanitize -fsanitize-recover -mfpmath= -mcmodel=",
    ),
    // Diagnostics.
    (
        FlagKind::CodeGeneration,
        Form::Switch,
        "-w -pedantic -pedantic-errors -Qunused-arguments -fcaret-diagnostics -fshow-column \
         -fdiagnostics-show-option",
    ),
    (
        FlagKind::CodeGeneration,
        Form::Prefix,
        "-W -Rpass -Rno- -ferror-limit= -fmessage-length= -fmacro-backtrace-limit= \
         -ftemplate-backtrace-limit= -fdiagnostics-color -fcolor-diagnostics \
         -fno-color-diagnostics",
    ),
    // The host's link, which no pass of ours runs. The compiler reports these as unused.
    (
        FlagKind::CodeGeneration,
        Form::Switch,
        "--hip-link -frtlib-add-rpath -static-libgcc -static-libstdc++ -shared",
    ),
    (
        FlagKind::CodeGeneration,
        Form::Prefix,
        "-Wl, -fuse-ld= -rtlib= --rtlib= -unwindlib= --unwindlib= -use_fast_math",
    ),
    (FlagKind::CodeGeneration, Form::Value, "-L -l -Xlinker"),
    (FlagKind::Backend, Form::Value, "-mllvm"),
    (FlagKind::Assembler, Form::Value, "-Xassembler"),
    (FlagKind::Assembler, Form::Prefix, "-Wa,"),
    (
        FlagKind::CodeObjectVersion,
        Form::Prefix,
        "-mcode-object-version=",
    ),
    (
        FlagKind::Instrumentation,
        Form::Switch,
        "-g -g1 -g2 -g3 -gz -grecord-gcc-switches -fstandalone-debug",
    ),
    (
        FlagKind::Instrumentation,
        Form::Prefix,
        "-ggdb -gdwarf -gline- -gcodeview -gz= -gno- -fsanitize=",
    ),
    (
        FlagKind::ReadsFile,
        Form::Prefix,
        "-fsanitize-ignorelist= -fprofile-use= -fprofile-instr-use= -fprofile-sample-use=",
    ),
    (
        FlagKind::WritesFiles,
        Form::Switch,
        "-fstack-usage -ftime-trace --coverage -coverage -fprofile-arcs -ftest-coverage",
    ),
    (
        FlagKind::WritesFiles,
        Form::Prefix,
        "-gsplit-dwarf -fsave-optimization-record -foptimization-record-passes=",
    ),
    (
        FlagKind::SaveTemps,
        Form::Prefix,
        "-save-temps --save-temps",
    ),
    (
        FlagKind::LinkTime,
        Form::Prefix,
        "-flto -foffload-lto --offload-new-driver",
    ),
    (
        FlagKind::ChoosesTarget,
        Form::Prefix,
        "--offload-arch --no-offload-arch --cuda-gpu-arch --no-cuda-gpu-arch --amdgpu-target \
         -mcpu=gfx -mxnack -mno-xnack -msram-ecc -mno-sram-ecc",
    ),
    (
        FlagKind::Refused(USE_WAVE_SIZE),
        Form::Prefix,
        "-mwavefrontsize -mno-wavefrontsize +wavefrontsize -wavefrontsize",
    ),
    (
        FlagKind::Refused("set `rdc = true` on a library"),
        Form::Prefix,
        "-fgpu-rdc -fcuda-rdc",
    ),
    (
        FlagKind::Refused("set `compress = true`"),
        Form::Prefix,
        "--offload-compress",
    ),
    (
        FlagKind::Refused("remove it: each source gets an ID of its own"),
        Form::Prefix,
        "-cuid=",
    ),
    (
        FlagKind::Refused("remove it: hip-build chooses what the compiler writes, and where"),
        Form::Switch,
        "-o -E -S -M -MM -MD -MMD -MF -emit-llvm -fsyntax-only --genco --gpu-bundle-output \
         --cuda-device-only --cuda-host-only --offload-device-only --offload-host-only",
    ),
    (FlagKind::Forwards, Form::Value, "-Xclang -Xpreprocessor"),
    (FlagKind::Forwards, Form::Prefix, "-Wp,"),
    // These start like known flags, and are something else.
    (
        FlagKind::Unknown,
        Form::Prefix,
        "-I- -I= -I$ -isystem- -isystem= -idirafter= -iquote= -include-",
    ),
    // The value of these looks like a flag, and must go to the same passes as they do.
    (
        FlagKind::Unknown,
        Form::Value,
        "-Xanalyzer -Xcuda-fatbinary -Xcuda-ptxas -Xoffload-linker -Xopenmp-target",
    ),
];

/// Where a flag's value is.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum FlagValue<'a> {
    Joined(&'a str),
    NextArgument,
}

/// The kind of the flag that starts with this argument, and its value.
pub(super) fn look_up(argument: &str) -> (FlagKind, FlagValue<'_>) {
    let mut best = (FlagKind::Unknown, FlagValue::Joined(""));
    let mut best_length = 0;
    for (kind, form, names) in TABLE {
        for name in names.split_whitespace() {
            if name.len() > best_length
                && let Some(value) = value_in(argument, name, *form)
            {
                best = (*kind, value);
                best_length = name.len();
            }
        }
    }
    best
}

/// The value of the argument, if it is the flag of this name.
fn value_in<'a>(argument: &'a str, name: &str, form: Form) -> Option<FlagValue<'a>> {
    match form {
        Form::Switch => {
            (argument == name || is_negation(argument, name)).then_some(FlagValue::Joined(""))
        }
        Form::Value if argument == name => Some(FlagValue::NextArgument),
        Form::Value if name.starts_with("--") => argument
            .strip_prefix(name)?
            .strip_prefix('=')
            .map(FlagValue::Joined),
        Form::Prefix | Form::Value => argument.strip_prefix(name).map(FlagValue::Joined),
    }
}

fn is_negation(argument: &str, name: &str) -> bool {
    [("-fno-", "-f"), ("-mno-", "-m")]
        .iter()
        .any(|(negative, positive)| {
            let feature = argument.strip_prefix(negative);
            feature.is_some() && feature == name.strip_prefix(positive)
        })
}

/// What to do instead of defining one of the macros that we define.
pub(crate) fn setting_behind_macro(name: &str) -> Option<&'static str> {
    if name == "HIPBUILD_WAVE_SIZE" || name.starts_with("__AMDGCN_WAVEFRONT_SIZE") {
        return Some(USE_WAVE_SIZE);
    }
    name.starts_with("HIPBUILD_HAS_")
        .then_some("remove it; `requires` limits a group to GPUs with a feature")
}
