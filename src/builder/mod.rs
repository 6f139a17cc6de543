//! The builder: every setting as a call, for what a manifest cannot know.

#[macro_use]
mod common;
mod call;
mod define;
mod group;
mod output;
mod report;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub use group::Group;
pub use output::Output;

use self::call::{given, list, path_value, setting};
use crate::config::{GroupRequest, Request, Scope, Value, is_build_script};
use crate::emit;
use crate::error::{Error, Problem};
use crate::pipeline::{self, BuildOutcome};
use crate::plan::Plan;
use crate::sys::{Env, fs, lock};

/// The variables that name a compiler, the first of which outranks the others.
const COMPILER_VARIABLES: [&str; 3] = ["HIPBUILD_COMPILER", "HIPCC", "HIP_CLANG_PATH"];

/// The settings of a build.
///
/// A call outranks the manifest, and the environment outranks a call. Calls are checked when the
/// build runs, and an error names the line of the call. A build script compiles once: a second
/// build replaces the outputs of the first, with a warning.
///
/// ```no_run
/// let generated = std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join("generated.hip");
/// let mut build = hip_build::Build::from_metadata();
/// build.library("ops").source(generated).define("TILE", 16);
/// build.compile();
/// ```
#[derive(Clone, Debug, Default)]
pub struct Build {
    /// The calls on the build itself. Those on a group are in `groups`.
    request: Request,
    groups: Vec<Group>,
    /// The names and values of the variables to use in place of the process's.
    environment: Option<Vec<(OsString, OsString)>>,
    /// The compiler to use, unless a variable names one.
    compiler: Option<PathBuf>,
}

impl Build {
    /// A build that ignores `[package.metadata.hip-build]`.
    ///
    /// ```
    /// let mut build = hip_build::Build::new();
    /// build.targets(["gfx942", "gfx1201"]).module("kernels").source("kernels");
    /// ```
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// A build that starts from `[package.metadata.hip-build]`.
    ///
    /// ```
    /// let mut build = hip_build::Build::from_metadata();
    /// build.define("TILE", 32);
    /// ```
    #[must_use]
    pub fn from_metadata() -> Self {
        let mut build = Self::new();
        build.request.reads_metadata = true;
        build
    }

    /// Sets `targets`: chips, generics, families or `native`.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.targets(["gfx942", "gfx110X-all", "gfx12-generic"]);
    /// ```
    #[track_caller]
    pub fn targets(&mut self, targets: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        self.set("targets", list(targets))
    }

    /// Adds one of the project's own variables to `targets-env`.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.targets_env("MY_CRATE_GPUS");
    /// ```
    #[track_caller]
    pub fn targets_env(&mut self, variable: &str) -> &mut Self {
        self.set("targets-env", list([variable]))
    }

    /// Sets `prebuilt`: the directory with the package's stored output.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.prebuilt("prebuilt");
    /// ```
    #[track_caller]
    pub fn prebuilt(&mut self, directory: impl AsRef<Path>) -> &mut Self {
        self.set("prebuilt", path_value(directory))
    }

    /// Sets `launch`: whether the generated Rust uses the types of the crate hip-launch, which must
    /// then be a dependency.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.launch(true);
    /// ```
    #[track_caller]
    pub fn launch(&mut self, launch: bool) -> &mut Self {
        self.set("launch", Value::Bool(launch))
    }

    common_settings!();

    /// The keys that `configure` sets on a new build. A group is among them, so that it is refused.
    #[track_caller]
    fn table_of(configure: impl FnOnce(&mut Self)) -> Value {
        let mut inner = Self::new();
        configure(&mut inner);
        for group in inner.groups {
            let is_library = group.request.scope == Scope::Library;
            let key = if is_library { "libraries" } else { "modules" };
            inner
                .request
                .entries
                .push(setting(key, Value::Table(Vec::new())));
        }
        Value::Table(inner.request.entries)
    }

    /// The group `modules.NAME`, in which each source becomes a fat binary. It is added if it is
    /// new.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.module("kernels").source("kernels");
    /// ```
    #[track_caller]
    pub fn module(&mut self, name: &str) -> &mut Group {
        self.group(name, Scope::Module)
    }

    /// The group `libraries.NAME`, whose sources become one library. It is added if it is
    /// new.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.library("ops").source("src/gpu/*.cu");
    /// ```
    #[track_caller]
    pub fn library(&mut self, name: &str) -> &mut Group {
        self.group(name, Scope::Library)
    }

    /// Names the manifest, from whose directory relative paths start. The default is that of the
    /// package being built.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.manifest_path("crates/kernels/Cargo.toml");
    /// ```
    pub fn manifest_path(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.request.manifest_path = Some(path.as_ref().to_owned());
        self
    }

    /// Names the output directory. The default is Cargo's `OUT_DIR`.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.out_dir("target/kernels");
    /// ```
    pub fn out_dir(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.request.out_dir = Some(path.as_ref().to_owned());
        self
    }

    /// Names the clang or hipcc to use, unless `HIPBUILD_COMPILER`, `HIPCC` or `HIP_CLANG_PATH` does.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.compiler("/opt/rocm/llvm/bin/clang++");
    /// ```
    pub fn compiler(&mut self, program: impl AsRef<Path>) -> &mut Self {
        let program = program.as_ref();
        let is_bare_name = program.components().count() < 2;
        self.compiler = Some(if is_bare_name {
            program.to_owned()
        } else {
            fs::absolute(program)
        });
        self
    }

    /// Sets how many compilers run at once, unless `HIPBUILD_JOBS` does. 0 counts as 1.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.jobs(4);
    /// ```
    pub fn jobs(&mut self, count: usize) -> &mut Self {
        self.request.default_jobs = Some(count);
        self
    }

    /// Names the directory of the cache, unless `HIPBUILD_CACHE_DIR` does.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.cache_dir("/var/cache/kernels");
    /// ```
    pub fn cache_dir(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.request.cache_directory = Some(fs::absolute(path));
        self
    }

    /// Sets whether Cargo is told what to link, as it is by default. Without that, the script can
    /// link the files of the [`Output`] in its own way. Cargo is still told what to watch.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.cargo_metadata(false);
    /// ```
    pub fn cargo_metadata(&mut self, links: bool) -> &mut Self {
        self.request.links_nothing = !links;
        self
    }

    /// Uses these variables in place of all of the process's, also for the compiler. Cargo is then
    /// not told what to watch or to link.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.environment([("PATH", "/usr/bin"), ("HIPBUILD_TARGETS", "gfx942")]);
    /// ```
    pub fn environment(
        &mut self,
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> &mut Self {
        let variables = variables
            .into_iter()
            .map(|(name, value)| (name.into(), value.into()));
        self.environment = Some(variables.collect());
        self
    }

    /// Builds, as [`try_compile`](Self::try_compile) does. If that fails, this prints the errors to
    /// standard error and ends the process with status 1, so that Cargo fails the build.
    ///
    /// ```no_run
    /// hip_build::Build::from_metadata().define("TILE", 32).compile();
    /// ```
    pub fn compile(&self) {
        let (request, env) = (self.request(), self.env());
        report::end_script_if_asked(&request, &env);
        match pipeline::build(&request, &env, None, &|_| {}) {
            Ok(mut outcome) => tell_cargo(&request, &env, Some(&mut outcome)),
            Err(error) => {
                // Cargo always runs a failed script again, so it needs no list of what to watch.
                emit::print_error(&error);
                std::process::exit(1);
            }
        }
    }

    /// Builds all groups. In a build script, this also tells Cargo what to watch, to link and to
    /// warn of.
    ///
    /// When `cargo hip-build` runs the script to learn its settings, the script ends in this call.
    ///
    /// # Errors
    ///
    /// If a setting is wrong, a part of the toolchain is missing, a source does not compile or an
    /// output fails its check. Earlier outputs then stay as they were.
    ///
    /// ```no_run
    /// match hip_build::Build::from_metadata().try_compile() {
    ///     Ok(_) => println!("cargo::rustc-cfg=gpu"),
    ///     Err(error) if error.kind() == hip_build::ErrorKind::Toolchain => {
    ///         println!("cargo::warning=building without GPU support");
    ///     }
    ///     Err(error) => return Err(error),
    /// }
    /// # Ok::<(), hip_build::Error>(())
    /// ```
    pub fn try_compile(&self) -> Result<Output, Error> {
        let request = self.request();
        let env = self.env();
        report::end_script_if_asked(&request, &env);
        let mut outcome = pipeline::build(&request, &env, None, &|_| {});
        tell_cargo(&request, &env, outcome.as_mut().ok());
        outcome.map(Output::new)
    }

    /// The plan that [`try_compile`](Self::try_compile) would carry out. The compiler checks each
    /// source for it.
    ///
    /// # Errors
    ///
    /// If a setting is wrong, or a part of the toolchain is missing.
    ///
    /// ```no_run
    /// let plan = hip_build::Build::from_metadata().try_plan()?;
    /// for group in plan.groups() {
    ///     println!("{} has {} images", group.name(), group.images().len());
    /// }
    /// # Ok::<(), hip_build::Error>(())
    /// ```
    pub fn try_plan(&self) -> Result<Plan, Error> {
        pipeline::plan(&self.request(), &self.env())
    }

    /// A plan that needs no compiler. It assumes that the compiler knows every chip, and that no
    /// source tests for a particular chip. `min-hip` is 6.4 unless it is set.
    ///
    /// # Errors
    ///
    /// If a setting is wrong.
    ///
    /// ```no_run
    /// let plan = hip_build::Build::from_metadata().try_plan_unchecked()?;
    /// for image in plan.groups()[0].images() {
    ///     println!("{} in waves of {}", image.target(), image.wave_size());
    /// }
    /// # Ok::<(), hip_build::Error>(())
    /// ```
    pub fn try_plan_unchecked(&self) -> Result<Plan, Error> {
        pipeline::plan_unchecked(&self.request(), &self.env())
    }

    /// All calls so far, those on the groups too.
    fn request(&self) -> Request {
        let mut request = self.request.clone();
        for group in &self.groups {
            request.groups.push(group.request.clone());
        }
        request
    }

    fn env(&self) -> Env {
        let mut env = match &self.environment {
            Some(variables) => Env::new(variables.clone()),
            None => Env::of_process(),
        };
        if let Some(compiler) = &self.compiler
            && COMPILER_VARIABLES
                .iter()
                .all(|name| env.get(name).is_none())
        {
            env.set(COMPILER_VARIABLES[0], compiler);
        }
        env
    }

    /// The group of this name and scope, which is added if it is new.
    #[track_caller]
    fn group(&mut self, name: &str, scope: Scope) -> &mut Group {
        let request = GroupRequest::new(given(name.to_owned()), scope);
        let existing = self
            .groups
            .iter()
            .position(|group| group.request.is_same_group(&request));
        if let Some(index) = existing {
            return &mut self.groups[index];
        }
        let index = self.groups.len();
        self.groups.push(Group { request });
        &mut self.groups[index]
    }
}

/// In a build script, prints what Cargo is to watch, link and warn of. A failed build has no outcome.
fn tell_cargo(request: &Request, env: &Env, mut outcome: Option<&mut BuildOutcome>) {
    if !env.is_process() || !is_build_script(env) {
        return;
    }
    if let Some(outcome) = &mut outcome {
        warn_of_second_build(outcome);
    }
    emit::print(&pipeline::directives(request, env, outcome.as_deref()), env);
}

/// Warns if this build script has built into the same directory before.
fn warn_of_second_build(outcome: &mut BuildOutcome) {
    static DIRECTORIES: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if lock(&DIRECTORIES).insert(outcome.out_dir.clone()) {
        return;
    }
    let problem = Problem::new(
        "this script builds twice, and the second build replaces the outputs of the first",
    )
    .with_help("put all groups on one `Build` and compile once, or give each its own `out_dir`");
    outcome.plan.warnings.push(problem.to_string());
}

#[cfg(test)]
mod tests {

    use std::collections::BTreeSet;

    use super::Build;
    use crate::config::{KEYS, Scope};
    use crate::target::Feature;
    use crate::{Collapse, Headers};

    /// A build on which each call for a setting has been made.
    fn build_with_every_call() -> Build {
        let mut build = Build::new();
        build
            .targets(["gfx90a"])
            .collapse(Collapse::None)
            .min_hip("6.4")
            .wave_size(64)
            .headers(Headers::Hip)
            .compress(false)
            .opt_level(2)
            .debug(true)
            .std("c++20")
            .include("include")
            .precompile("vector")
            .force_include("first.h")
            .define("TILE", 16)
            .flag("-ffast-math")
            .gpus("gfx11", |_| {})
            .budget("spills", 0)
            .bindings(true)
            .export("TILE")
            .skip_kernel("cpy_*")
            .kernel_set("Gemv", "gemv")
            .rust_type("__half", "half::f16")
            .launch(true)
            .targets_env("MY_GPUS")
            .prebuilt("prebuilt")
            .optional(true)
            .link_runtime(true)
            .feature("single", |_| {})
            .overrides("single")
            .profile("dev", |_| {});
        build
            .module("kernels")
            .source("kernels")
            .exclude("kernels/old.hip")
            .only(["gfx90a"])
            .requires(Feature::Mfma)
            .required_feature("rocm")
            .variants(true)
            .any_host(true)
            .export_by_image("TILE")
            .files("kernels/exact.hip", |_| {});
        build
            .library("ops")
            .rdc(true)
            .link("rocblas")
            .shared(true)
            .host_wave_size(64)
            .link_flag("--gc-sections");
        build
    }

    #[test]
    fn every_key_has_a_call() {
        let request = build_with_every_call().request();
        let mut called = BTreeSet::new();
        for entry in &request.entries {
            called.insert(entry.key.value.as_str());
        }
        for group in &request.groups {
            called.insert(match group.scope {
                Scope::Library => "libraries",
                _ => "modules",
            });
            for entry in &group.entries {
                called.insert(entry.key.value.as_str());
            }
        }

        for key in KEYS {
            assert!(
                called.contains(key.name),
                "no call sets `{}`: add one to the builder and to `build_with_every_call`",
                key.name
            );
        }
        assert_eq!(
            called.len(),
            KEYS.len(),
            "calls set unknown keys: {called:?}"
        );
    }
}
