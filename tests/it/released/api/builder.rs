//! The items at the crate's root, and `hip_build::cli`.

use std::ffi::OsString;
use std::fmt::{Debug, Display};
use std::path::{Path, PathBuf};

use hip_build::plan::Plan;
use hip_build::target::Feature;
use hip_build::{Build, Collapse, Error, ErrorKind, Group, Headers, Output};

const _: fn() = hip_build::build;
#[cfg(feature = "cli")]
const _: fn() -> ! = hip_build::cli::main;

implements!(Build: Clone + Debug + Default);
const _: fn() -> Build = Build::new;
const _: fn() -> Build = Build::from_metadata;
const _: for<'a> fn(&'a mut Build, &str) -> &'a mut Group = Build::module;
const _: for<'a> fn(&'a mut Build, &str) -> &'a mut Group = Build::library;
const _: fn(&Build) = Build::compile;
const _: fn(&Build) -> Result<Output, Error> = Build::try_compile;
const _: fn(&Build) -> Result<Plan, Error> = Build::try_plan;
const _: fn(&Build) -> Result<Plan, Error> = Build::try_plan_unchecked;

fn targets(build: &mut Build, targets: impl IntoIterator<Item: AsRef<str>>) -> &mut Build {
    build.targets(targets)
}

fn manifest_path(build: &mut Build, path: impl AsRef<Path>) -> &mut Build {
    build.manifest_path(path)
}

fn out_dir(build: &mut Build, path: impl AsRef<Path>) -> &mut Build {
    build.out_dir(path)
}

fn environment(
    build: &mut Build,
    variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
) -> &mut Build {
    build.environment(variables)
}

implements!(Group: Clone + Debug);
const _: fn(&mut Group, Feature) -> &mut Group = Group::requires;
const _: for<'a> fn(&'a mut Group, &str) -> &'a mut Group = Group::required_feature;
const _: fn(&mut Group, bool) -> &mut Group = Group::rdc;
const _: for<'a> fn(&'a mut Group, &str) -> &'a mut Group = Group::link;

fn source(group: &mut Group, path: impl AsRef<Path>) -> &mut Group {
    group.source(path)
}

fn exclude(group: &mut Group, path: impl AsRef<Path>) -> &mut Group {
    group.exclude(path)
}

fn file_flag(group: &mut Group, source: impl AsRef<Path>, flag: impl AsRef<str>) -> &mut Group {
    group.file_flag(source, flag)
}

fn only(group: &mut Group, names: impl IntoIterator<Item: AsRef<str>>) -> &mut Group {
    group.only(names)
}

/// The calls that a build and a group both have.
macro_rules! has_shared_settings {
    ($type:ident) => {
        const _: () = {
            const _: fn(&mut $type, Collapse) -> &mut $type = $type::collapse;
            const _: for<'a> fn(&'a mut $type, &str) -> &'a mut $type = $type::min_hip;
            const _: fn(&mut $type, u32) -> &mut $type = $type::wave_size;
            const _: fn(&mut $type, Headers) -> &mut $type = $type::headers;
            const _: fn(&mut $type, bool) -> &mut $type = $type::compress;
            const _: fn(&mut $type, bool) -> &mut $type = $type::debug;
            const _: for<'a> fn(&'a mut $type, &str) -> &'a mut $type = $type::std;
            const _: for<'a> fn(&'a mut $type, &str, u64) -> &'a mut $type = $type::budget;

            fn wave_sizes(settings: &mut $type, sizes: impl IntoIterator<Item = (impl AsRef<str>, u32)>) -> &mut $type {
                settings.wave_sizes(sizes)
            }

            fn opt_level(settings: &mut $type, level: impl Display) -> &mut $type {
                settings.opt_level(level)
            }

            fn include(settings: &mut $type, folder: impl AsRef<Path>) -> &mut $type {
                settings.include(folder)
            }

            fn force_include(settings: &mut $type, header: impl AsRef<Path>) -> &mut $type {
                settings.force_include(header)
            }

            fn define<'a>(settings: &'a mut $type, name: &str, value: impl Display) -> &'a mut $type {
                settings.define(name, value)
            }

            fn flag(settings: &mut $type, flag: impl AsRef<str>) -> &mut $type {
                settings.flag(flag)
            }
        };
    };
}

has_shared_settings!(Build);
has_shared_settings!(Group);

implements!(Output: Clone + Debug);
const _: fn(&Output) -> &Plan = Output::plan;
const _: fn(&Output) -> &[PathBuf] = Output::files;

implements!(Collapse: Copy + Debug + Default + Display + Eq);
const _: &[Collapse] = &[Collapse::Safe, Collapse::All, Collapse::None];

implements!(Headers: Copy + Debug + Default + Display + Ord);
const _: &[Headers] = &[Headers::Hip, Headers::Builtin];

implements!(ErrorKind: Copy + Debug + Eq);
const _: &[ErrorKind] = &[ErrorKind::Config, ErrorKind::Toolchain, ErrorKind::Compile, ErrorKind::Check, ErrorKind::Io];

implements!(Error: Clone + Eq + std::error::Error);
const _: fn(&Error) -> ErrorKind = Error::kind;

fn problems(error: &Error) -> impl Iterator<Item = &str> + Send + Sync {
    error.problems()
}
