//! What a clang is and can do, learned from a trial compile and not from its version.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::advice::{advice, excerpt};
use super::probe::{Answer, Prober, clang_command};
use crate::bundle::CodeObject;
use crate::error::{Error, ErrorKind, Result, distinct};
use crate::sys::{Digest, Finished, fs, map_in_parallel};

/// The start of every command that compiles device code without any installation.
pub(super) const BARE_DEVICE: [&str; 6] =
    ["-x", "hip", "--cuda-device-only", "--no-gpu-bundle-output", "-nogpuinc", "-nogpulib"];

/// A kernel that needs no header.
pub(super) const EMPTY_KERNEL: &str = "extern \"C\" __attribute__((global)) void empty() {}\n";

/// How much of a program is hashed. The linker's build ID, which covers the rest, lies within it.
const HASHED_BYTES: u64 = 4 << 20;

/// A clang that has compiled and linked device code.
#[derive(Clone, Debug)]
pub(crate) struct Compiler {
    pub(crate) path: PathBuf,
    /// The first line of `--version`.
    pub(crate) version: String,
    /// The host for which it compiles by default.
    pub(crate) triple: String,
    /// The program that it runs as `-cc1`: itself, unless it is a wrapper.
    pub(crate) frontend: Option<PathBuf>,
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only `doctor` shows it"))]
    pub(crate) linker: Option<PathBuf>,
    pub(crate) resource_folder: PathBuf,
    /// Where it looks for `<headers>`, in order.
    pub(crate) include_folders: Vec<PathBuf>,
    /// The GCC installation whose C++ library it uses.
    pub(super) gcc: Option<PathBuf>,
    pub(crate) processors: Vec<String>,
    pub(crate) default_code_object_version: u32,
    /// Whether it leaves the registration of relocatable device code to its own linker wrapper, unless told not to.
    pub(crate) uses_new_offload_driver: bool,
    /// The programs and configuration files that take part in a compile.
    pub(super) files: Vec<PathBuf>,
    /// The hash of those files.
    pub(super) fingerprint: String,
}

impl std::fmt::Display for Compiler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.path.display(), self.version)
    }
}

impl Compiler {
    pub(super) fn probe(path: &Path, prober: Prober<'_>) -> Result<Self> {
        let fields = prober.remembered(path, Digest::of(b"compiler"), || ask(path, prober))?;
        let field = |index: usize| fields.get(index).map_or("", String::as_str);
        let code_object_version = field(2).parse().unwrap_or_default();
        Ok(Self { fingerprint: field(3).to_owned(), ..Self::parse(path, field(0), field(1), code_object_version) })
    }

    /// Reads what a verbose compile and `--print-supported-cpus` print.
    fn parse(path: &Path, verbose: &str, cpus: &str, default_code_object_version: u32) -> Self {
        let after = |label| verbose.lines().filter_map(move |line| line.strip_prefix(label));
        let commands = commands_in(verbose);
        let frontend = commands.iter().find(|words| words.get(1).is_some_and(|word| word == "-cc1"));
        let resource = frontend.and_then(|words| words.iter().skip_while(|word| *word != "-resource-dir").nth(1));
        let listed = verbose.lines().skip_while(|line| !line.starts_with("#include <...>")).skip(1);
        let programs = commands.iter().filter_map(|words| words.first().map(String::as_str));
        let files = programs.chain(after("Configuration file: ")).map(PathBuf::from).filter(|file| file.is_file());
        Self {
            path: path.to_owned(),
            version: verbose.lines().find(|line| line.contains(" version ")).unwrap_or("no version").trim().to_owned(),
            triple: after("Target: ").next().unwrap_or_default().trim().to_owned(),
            frontend: frontend.map(|words| PathBuf::from(&words[0])),
            linker: commands.iter().find(|words| is_lld(words)).map(|words| PathBuf::from(&words[0])),
            resource_folder: resource.map(PathBuf::from).unwrap_or_default(),
            include_folders: listed.map_while(|line| line.strip_prefix(' ')).map(|it| it.trim().into()).collect(),
            gcc: after("Selected GCC installation: ").next().map(PathBuf::from),
            processors: cpus.split_whitespace().filter(|word| word.starts_with("gfx")).map(Into::into).collect(),
            default_code_object_version,
            uses_new_offload_driver: commands.iter().flatten().any(|word| word == "--offload-new-driver"),
            files: distinct([path.to_owned()].into_iter().chain(files)),
            fingerprint: String::new(),
        }
    }

    pub(crate) fn knows(&self, processor: &str) -> bool {
        self.processors.iter().any(|known| known == processor)
    }

    /// Whether it finds a C++ library, which HIP's headers include. Clang's own wrapper of `cmath` is none.
    pub(super) fn has_cpp_library(&self) -> bool {
        self.include_folders.iter().any(|folder| !folder.ends_with("cuda_wrappers") && folder.join("cmath").is_file())
    }

    /// Whether the Rust target `triple` is another system than the one that this compiler assumes.
    pub(crate) fn is_cross_to(&self, triple: &str) -> bool {
        let traits = ["linux", "windows", "msvc", "musl", "android", "darwin", "freebsd"];
        let describe =
            |triple: &str| (triple.split('-').next().map(str::to_owned), traits.map(|it| triple.contains(it)));
        describe(triple) != describe(&self.triple.replace("arm64", "aarch64").replace("-w64-", "-"))
    }

    /// The Rust name of the host for which it compiles by default.
    pub(crate) fn rust_triple(&self) -> String {
        let architecture = self.triple.split('-').next().unwrap_or_default().replace("arm64", "aarch64");
        let systems = [
            ("msvc", "pc-windows-msvc"),
            ("windows", "pc-windows-gnu"),
            ("musl", "unknown-linux-musl"),
            ("linux", "unknown-linux-gnu"),
        ];
        let system = systems.into_iter().find(|system| self.triple.contains(system.0));
        system.map_or_else(|| self.triple.clone(), |system| format!("{architecture}-{}", system.1))
    }

    /// The lld command among those that `-###` printed.
    pub(crate) fn link_command_in(printed: &str) -> Option<Vec<String>> {
        commands_in(printed).into_iter().find(|words| is_lld(words))
    }
}

/// The commands that clang prints under `-v` and `-###`.
pub(crate) fn commands_in(printed: &str) -> Vec<Vec<String>> {
    printed.lines().filter(|line| line.starts_with(" \"")).filter_map(shlex::split).collect()
}

fn is_lld(words: &[String]) -> bool {
    words
        .first()
        .and_then(|program| Path::new(program).file_name())
        .is_some_and(|it| it.to_string_lossy().contains("lld"))
}

fn ask(path: &Path, prober: Prober<'_>) -> Result<Answer> {
    let (source, object) = (prober.runner.temporary("hip"), prober.runner.temporary("co"));
    fs::write(source.path(), EMPTY_KERNEL.as_bytes())?;
    let (source_path, object_path) = (fs::text(source.path()), fs::text(object.path()));
    let trial = ["-v", "--offload-arch=gfx90a", "-fno-crash-diagnostics", "-c", &source_path, "-o", &object_path];
    let commands = [
        clang_command(path, BARE_DEVICE.into_iter().chain(trial)),
        clang_command(path, ["--target=amdgcn-amd-amdhsa", "-nogpulib", "--print-supported-cpus"]),
    ];
    let runs = map_in_parallel(2, &commands, |command| prober.runner.run(command));
    let runs = runs.into_iter().collect::<Result<Vec<Finished>>>()?;
    let (trial, cpus) = (&runs[0], format!("{}{}", runs[1].stdout, runs[1].stderr));

    let code = std::fs::read(object.path()).ok().filter(|_| trial.status.success());
    let version = code.and_then(|code| CodeObject::parse(&code).ok()).map(|code| code.version());
    let compiler = Compiler::parse(path, &trial.stderr, &cpus, version.unwrap_or_default());
    let Some(version) = version.filter(|_| !compiler.processors.is_empty()) else {
        let problem = advice(&trial.stderr, &compiler, None).unwrap_or_else(|| {
            format!(
                "{} cannot compile an empty kernel for AMD GPUs ({}):\n{}\n\
                 help: use a clang with the AMDGPU back end, or a hipcc; HIPBUILD_COMPILER names the compiler",
                path.display(),
                trial.status,
                excerpt(&trial.stderr)
            )
        });
        return Err(Error::new(ErrorKind::Toolchain, problem));
    };

    let start = |file: &PathBuf| {
        let mut bytes = Vec::new();
        let _ = std::fs::File::open(file).and_then(|it| it.take(HASHED_BYTES).read_to_end(&mut bytes));
        Digest::of(&bytes).with(file.metadata().map_or(0, |it| it.len()).to_le_bytes())
    };
    let fingerprint = Digest::of_all(compiler.files.iter().map(start)).to_string();
    // Installing a GCC changes the folder of all GCCs, and with it the headers that clang picks.
    let gccs = compiler.gcc.iter().flat_map(|gcc| gcc.ancestors().take(2)).map(Path::to_owned);
    let rests_on = compiler.files.iter().cloned().chain(gccs).chain(compiler.include_folders.iter().cloned()).collect();
    Ok(Answer { fields: vec![trial.stderr.clone(), cpus, version.to_string(), fingerprint], rests_on })
}
