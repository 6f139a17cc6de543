//! The builder: every setting as a call, for what a manifest cannot know.

#[macro_use]
mod shared;
mod define;
mod group;

use std::ffi::OsString;
use std::panic::Location;
use std::path::{Path, PathBuf};

pub use group::Group;

use crate::config::{
    Given, GroupRequest, Origin, Request, Scope, SettingEntry, Value, entry, is_build_script,
};
use crate::emit::{self, Directive};
use crate::error::Error;
use crate::pipeline;
use crate::plan::Plan;
use crate::sys::Env;

/// The settings of a build.
///
/// A call outranks the manifest, and the environment outranks a call. Calls are checked when the
/// build runs, and an error names the line of the call. A build script compiles once: a second
/// build replaces the outputs of the first.
///
/// ```no_run
/// let generated = std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join("generated.hip");
/// let mut build = hip_build::Build::from_metadata();
/// build.library("ops").source(generated).define("TILE", 16);
/// build.compile();
/// ```
#[derive(Clone, Debug, Default)]
pub struct Build {
    request: Request,
    entries: Vec<SettingEntry>,
    groups: Vec<Group>,
    environment: Option<Vec<(OsString, OsString)>>,
}

/// What a build made.
#[derive(Clone, Debug)]
pub struct Output {
    plan: Plan,
    files: Vec<PathBuf>,
}

impl Output {
    /// The plan that was carried out. Its warnings include the compiler's.
    #[must_use]
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The fat binaries, the archives and `hip_build.rs`.
    #[must_use]
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}

impl Build {
    /// A build that ignores `[package.metadata.hip-build]`.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// A build that starts from `[package.metadata.hip-build]`.
    #[must_use]
    pub fn from_metadata() -> Self {
        Self {
            request: Request {
                reads_metadata: true,
                ..Request::default()
            },
            ..Self::default()
        }
    }

    /// Sets `targets`: chips, generics, families or `native`.
    #[track_caller]
    pub fn targets(&mut self, targets: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        self.set("targets", list(targets))
    }

    shared_settings!();

    /// The group `modules.NAME`, in which each source becomes a fat binary. It is added if it is
    /// new.
    #[track_caller]
    pub fn module(&mut self, name: &str) -> &mut Group {
        self.group(name, Scope::Module)
    }

    /// The group `libraries.NAME`, whose sources become one static library. It is added if it is
    /// new.
    #[track_caller]
    pub fn library(&mut self, name: &str) -> &mut Group {
        self.group(name, Scope::Library)
    }

    /// Names the manifest, from whose directory relative paths start. The default is that of the
    /// package being built.
    pub fn manifest_path(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.request.manifest_path = Some(path.as_ref().to_owned());
        self
    }

    /// Names the output directory. The default is Cargo's `OUT_DIR`.
    pub fn out_dir(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.request.out_dir = Some(path.as_ref().to_owned());
        self
    }

    /// Uses these variables in place of all of the process's, also for the compiler. Cargo is then
    /// told of errors alone.
    pub fn environment(
        &mut self,
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> &mut Self {
        self.environment = Some(
            variables
                .into_iter()
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        );
        self
    }

    /// Builds, as [`try_compile`](Self::try_compile) does, and prints any error so that Cargo fails
    /// the build.
    pub fn compile(&self) {
        if let Err(error) = self.try_compile() {
            emit::print(
                &error
                    .problems()
                    .map(|problem| Directive::Error(problem.to_owned()))
                    .collect::<Vec<_>>(),
            );
        }
    }

    /// Builds all groups. In a build script, this also tells Cargo what to watch, to link and to
    /// warn of.
    ///
    /// # Errors
    ///
    /// If a setting is wrong, a part of the toolchain is missing, a source does not compile or an
    /// output fails its check. Earlier outputs then stay as they were.
    pub fn try_compile(&self) -> Result<Output, Error> {
        let (request, env) = (self.request(), self.env());
        let outcome = pipeline::build(&request, &env, None, &|_| {});
        if env.is_process() && is_build_script(&env) {
            emit::print(&pipeline::directives(&request, &env, outcome.as_ref().ok()));
        }
        outcome.map(|outcome| Output {
            plan: outcome.plan,
            files: outcome.files,
        })
    }

    /// The plan that [`try_compile`](Self::try_compile) would carry out. The compiler checks each
    /// source for it.
    ///
    /// # Errors
    ///
    /// If a setting is wrong, or a part of the toolchain is missing.
    pub fn try_plan(&self) -> Result<Plan, Error> {
        pipeline::plan(&self.request(), &self.env())
    }

    /// A plan that needs no compiler. It assumes one that knows every chip, and sources that ask
    /// for none. `min-hip` is 6.4 unless it is set.
    ///
    /// # Errors
    ///
    /// If a setting is wrong.
    pub fn try_plan_unchecked(&self) -> Result<Plan, Error> {
        pipeline::plan_unchecked(&self.request(), &self.env())
    }

    fn request(&self) -> Request {
        let groups = self.groups.iter().map(|group| GroupRequest {
            entries: group.entries.clone(),
            ..group.request.clone()
        });
        Request {
            entries: self.entries.clone(),
            groups: groups.collect(),
            ..self.request.clone()
        }
    }

    fn env(&self) -> Env {
        self.environment
            .clone()
            .map_or_else(Env::of_process, Env::new)
    }

    #[track_caller]
    fn group(&mut self, name: &str, scope: Scope) -> &mut Group {
        let known = self
            .groups
            .iter()
            .position(|group| group.request.name.value == name && group.request.scope == scope);
        if known.is_none() {
            let request = GroupRequest {
                name: given(name.to_owned()),
                scope,
                entries: Vec::new(),
                file_flags: Vec::new(),
            };
            self.groups.push(Group {
                request,
                entries: Vec::new(),
            });
        }
        let index = known.unwrap_or(self.groups.len() - 1);
        &mut self.groups[index]
    }
}

/// A value from the user's call.
#[track_caller]
fn given<T>(value: T) -> Given<T> {
    Given {
        value,
        origin: Origin::Builder(Location::caller()),
    }
}

#[track_caller]
fn setting(key: &str, value: Value) -> SettingEntry {
    entry(key, value, Origin::Builder(Location::caller()))
}

#[track_caller]
fn list(texts: impl IntoIterator<Item: AsRef<str>>) -> Value {
    let call = given(());
    Value::List(
        texts
            .into_iter()
            .map(|text| call.with(Value::Text(text.as_ref().to_owned())))
            .collect(),
    )
}
