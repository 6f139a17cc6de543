//! What reaches a group's compiles from outside its settings: hipcc's flags, `CXXFLAGS`,
//! configuration files, and the include directories that the compiler searches by itself.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::toolchain_headers::ToolchainHeaders;
use crate::config::flags::{Flag, FlagKind, GivenBy, UserFlags, cxxflags};
use crate::config::{Given, GroupConfig, Host, Origin, Problems, join};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::sys::{Command, Digest, ProcessOutput, fs};
use crate::toolchain::{
    Prober, Toolchain, configuration_files_in, include_directories_in, setting_in_place_of,
};

/// The variable whose flags hipcc adds to its own.
const HIPCC_APPEND: &str = "HIPCC_COMPILE_FLAGS_APPEND";

/// What the compiler does by itself for one group.
#[derive(Debug)]
pub(crate) struct CompilerDefaults {
    pub(super) host: Host,
    /// The `--target` flag of a cross build.
    pub(super) target_flag: Option<String>,
    pub(super) include_directories: Vec<PathBuf>,
    /// The variables that alter the compiler, and its include directories as it prints them. They
    /// may name a checkout.
    pub(super) texts_with_paths: Vec<String>,
    pub(super) toolchain_headers: Arc<ToolchainHeaders>,
    /// The hash of the toolchain, with the content of its configuration files.
    pub(super) toolchain_id: Digest,
    pub(crate) warnings: Vec<String>,
}

/// A toolchain, and the places that a group's compiles start from.
#[derive(Clone, Copy)]
pub(crate) struct GroupEnvironment<'a> {
    pub(crate) toolchain: &'a Toolchain,
    pub(crate) prober: Prober<'a>,
    /// The package's directory.
    pub(crate) root: &'a Path,
    /// The directory with `include` and `builtin`, which hold our own headers.
    pub(crate) own_headers: &'a Path,
    /// Absent if the program is for the compiler's own host.
    pub(crate) host: Option<&'a Host>,
}

/// Gives a group the flags that depend on its toolchain, and finds the compiler's defaults under
/// all its flags.
pub(crate) fn complete_flags(
    group: &mut GroupConfig,
    environment: GroupEnvironment<'_>,
) -> Result<CompilerDefaults> {
    let GroupEnvironment {
        toolchain,
        prober,
        root,
        ..
    } = environment;
    let host = environment
        .host
        .cloned()
        .unwrap_or_else(|| toolchain.compiler.default_host());
    let target_flag = toolchain.compiler.target_flag(&host);
    group.check_host(&host)?;

    let mut problems = Problems::default();
    group.flags.hipcc = hipcc_flags(environment, &mut problems);
    let mut warnings = replaced_hipcc_flags(environment);
    group
        .flags
        .hipcc
        .check(group.kind.is_library(), &mut problems);
    if group.kind.is_library() {
        group.flags.cxxflags = cxxflags::read(&host, root, prober.env, &mut problems);
        warnings.extend(cxxflags::remove_foreign(&mut group.flags.cxxflags));
        check_unknown_cxxflags(
            &group.flags.cxxflags,
            target_flag.as_deref(),
            environment,
            &mut problems,
        )?;
    }

    let (printed_directories, configuration_files) =
        defaults_under_flags(group, target_flag.as_deref(), environment)?;
    let mut include_directories = from_root(&printed_directories, root);
    group.flags.configured =
        UserFlags::of_configuration(&from_root(&configuration_files, root), &mut problems);
    problems.finish()?;
    recognise_own_device_libraries(group, environment);
    let mut toolchain_id = toolchain.id;
    for file in &group.flags.configured.files {
        toolchain_id = toolchain_id.with(Digest::of(&fs::read(file)?));
    }

    let mut trees = vec![
        toolchain.compiler.resource_directory.join("include"),
        environment.own_headers.join("builtin"),
    ];
    trees.extend(
        toolchain
            .hip
            .iter()
            .map(|hip| hip.include_directory().join("hip")),
    );
    let toolchain_headers = Arc::new(ToolchainHeaders::find(&include_directories, trees));
    // The compiler adds this directory only for HIP's headers, without which it was asked.
    include_directories.push(
        toolchain
            .compiler
            .resource_directory
            .join("include/cuda_wrappers"),
    );
    let mut texts_with_paths = prober.values_of_variables();
    texts_with_paths.extend(
        printed_directories
            .iter()
            .map(|directory| fs::text(directory)),
    );
    Ok(CompilerDefaults {
        host,
        target_flag,
        include_directories,
        texts_with_paths,
        toolchain_headers,
        toolchain_id,
        warnings,
    })
}

/// A flag that names the toolchain's own device libraries changes nothing. The built-in headers use
/// none at all.
fn recognise_own_device_libraries(group: &mut GroupConfig, environment: GroupEnvironment<'_>) {
    for flag in group
        .all_flags_mut()
        .filter(|flag| flag.kind == FlagKind::DeviceLibraries)
    {
        let named = fs::resolved(&join(environment.root, flag.value()));
        if environment
            .toolchain
            .hip
            .as_ref()
            .is_none_or(|hip| fs::resolved(&hip.device_libraries.directory) == named)
        {
            flag.kind = FlagKind::Redundant;
        }
    }
}

fn hipcc_flags(environment: GroupEnvironment<'_>, problems: &mut Problems) -> UserFlags {
    let Some((hipcc, words)) = &environment.toolchain.hipcc else {
        return UserFlags::default();
    };
    let origin = Origin::Place(format!("the flags of {}", hipcc.display()));
    let arguments = words
        .iter()
        .map(|word| Given {
            value: word.clone(),
            origin: origin.clone(),
        })
        .collect();
    let mut flags = UserFlags::parse(arguments, GivenBy::Hipcc, environment.root, problems);

    // The user should hear of an appended flag that does nothing, and not of one that hipcc always
    // passes.
    let appended = environment
        .prober
        .env
        .get(HIPCC_APPEND)
        .unwrap_or_default();
    for flag in &mut flags.flags {
        if flag
            .arguments
            .iter()
            .all(|argument| appended.contains(argument))
        {
            flag.given_by = GivenBy::User;
            flag.origin = Origin::Variable(HIPCC_APPEND);
        }
    }
    flags
}

/// A warning for each appended flag that was taken out of hipcc's command, as those are for which
/// we have a setting.
fn replaced_hipcc_flags(environment: GroupEnvironment<'_>) -> Vec<String> {
    let mut warnings = Vec::new();
    if environment.toolchain.hipcc.is_none() {
        return warnings;
    }
    let appended = environment
        .prober
        .env
        .get(HIPCC_APPEND)
        .unwrap_or_default();
    for word in shlex::split(&appended).unwrap_or_default() {
        if let Some(setting) = setting_in_place_of(&word) {
            warnings.push(
                Problem::new(format!("the flag `{word}` in {HIPCC_APPEND} is not used"))
                    .with_help(format!("use the `{setting}` setting"))
                    .to_string(),
            );
        }
    }
    warnings
}

/// `CXXFLAGS` is often written for GCC. The compiler is asked now, so that an error can name the
/// variable.
fn check_unknown_cxxflags(
    cxxflags: &UserFlags,
    target_flag: Option<&str>,
    environment: GroupEnvironment<'_>,
    problems: &mut Problems,
) -> Result<()> {
    let unknown: Vec<&Flag> = cxxflags
        .flags
        .iter()
        .filter(|flag| flag.kind == FlagKind::Unknown)
        .collect();
    if unknown.is_empty() {
        return Ok(());
    }
    // They are tried together, since one may be the value of another.
    let all: Vec<&Flag> = cxxflags.flags.iter().collect();
    let host_errors = errors_about(
        &all,
        &["-###", "-c", "--cuda-host-only"],
        target_flag,
        environment,
    )?;
    for error in &host_errors {
        let flag = flag_named_in(error, &all).unwrap_or(unknown[0]);
        let cause = format!("clang, which compiles HIP libraries, does not take `{flag}`: {error}");
        problems.add(
            &flag.origin,
            &cause,
            "take the flag out of that variable, or write it as clang does",
        );
    }
    if !host_errors.is_empty() {
        return Ok(());
    }

    // Only the front end knows which options a GPU lacks, so this is not a dry run.
    let for_device: Vec<&Flag> = all
        .into_iter()
        .filter(|flag| flag.reaches_device())
        .collect();
    let pass = [
        "-fsyntax-only",
        "--cuda-device-only",
        "--offload-arch=gfx90a",
    ];
    for error in errors_about(&for_device, &pass, target_flag, environment)? {
        let suspects =
            flag_named_in(&error, &for_device).map_or_else(|| unknown.clone(), |flag| vec![flag]);
        let names: Vec<_> = suspects.iter().map(|flag| format!("`{flag}`")).collect();
        let cause = format!(
            "clang does not take {} for device code: {error}",
            names.join(" or ")
        );
        let fix = "take the flag out of that variable, or write `-Xarch_host` before it if it \
                   changes no type";
        problems.add(&suspects[0].origin, &cause, fix);
    }
    Ok(())
}

/// The errors that the compiler has about these flags themselves in one pass.
fn errors_about(
    flags: &[&Flag],
    pass: &[&str],
    target_flag: Option<&str>,
    environment: GroupEnvironment<'_>,
) -> Result<Vec<String>> {
    let mut arguments = pass.to_vec();
    arguments.extend(target_flag);
    arguments.extend(
        flags
            .iter()
            .flat_map(|flag| &flag.arguments)
            .map(String::as_str),
    );
    let mut errors = Vec::new();
    for line in run_on_empty_source(&arguments, environment)?
        .stderr
        .lines()
    {
        // An error with a file and a line is about a forced include, which may need the group's
        // other settings.
        if let Some((speaker, error)) = line.split_once("error: ")
            && speaker.matches(':').count() <= 1
        {
            errors.push(error.to_owned());
        }
    }
    Ok(errors)
}

fn flag_named_in<'a>(error: &str, flags: &[&'a Flag]) -> Option<&'a Flag> {
    flags
        .iter()
        .copied()
        .find(|flag| error.contains(&format!("'{}", flag.arguments[0])))
}

/// The compiler's own include directories and its configuration files, as it prints them.
///
/// It is asked again if a flag may change them.
fn defaults_under_flags(
    group: &GroupConfig,
    target_flag: Option<&str>,
    environment: GroupEnvironment<'_>,
) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let compiler = &environment.toolchain.compiler;
    let changing = group
        .shared_flags()
        .filter(|flag| flag.kind == FlagKind::Defaults);
    let changing: Vec<_> = target_flag
        .into_iter()
        .chain(
            changing
                .flat_map(|flag| &flag.arguments)
                .map(String::as_str),
        )
        .collect();
    if changing.is_empty() {
        return Ok((
            compiler.include_directories.clone(),
            compiler.configuration_files.clone(),
        ));
    }

    let arguments = [
        &["-E", "-v", "--cuda-device-only", "--offload-arch=gfx90a"],
        &changing[..],
    ]
    .concat();
    let finished = run_on_empty_source(&arguments, environment)?;
    let Some(directories) =
        include_directories_in(&finished.stderr).filter(|_| finished.status.success())
    else {
        let errors: Vec<_> = finished
            .stderr
            .lines()
            .filter(|line| line.contains("error: "))
            .take(5)
            .collect();
        let problem = Problem::new(format!(
            "{compiler} does not say where it looks for headers with `{}` ({})\n{}",
            changing.join(" "),
            finished.status,
            errors.join("\n")
        ))
        .with_help("correct those flags");
        return Err(Error::new(ErrorKind::Toolchain, problem));
    };
    Ok((directories, configuration_files_in(&finished.stderr)))
}

/// Compiles run in the package's directory, so that is where a relative path starts.
fn from_root(paths: &[PathBuf], root: &Path) -> Vec<PathBuf> {
    paths.iter().map(|path| join(root, path)).collect()
}

fn run_on_empty_source(
    arguments: &[&str],
    environment: GroupEnvironment<'_>,
) -> Result<ProcessOutput> {
    let runner = environment.prober.runner;
    let source = runner.temporary("hip");
    fs::write(source.path(), b"")?;
    let path = fs::text(source.path());
    let arguments = [&["-nogpuinc", "-nogpulib", "-x", "hip", &path], arguments].concat();
    runner.run(&Command {
        directory: Some(environment.root.to_owned()),
        ..environment.toolchain.command(arguments)
    })
}
