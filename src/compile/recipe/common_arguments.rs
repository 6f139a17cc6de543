//! The arguments that all passes over a source share: headers, settings and flags.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::command_line::Recipe;
use super::group_setup::GroupSetup;
use super::roots::KeyedArguments;
use crate::config::flags::{Flag, FlagKind, GivenBy};
use crate::config::join;
use crate::sys::Digest;

/// The part of a recipe in which the passes over one source differ.
pub(super) struct PassArguments<'a> {
    /// The first arguments, which choose the pass and its image.
    pub(super) args: KeyedArguments,
    /// The flags that reach this pass.
    pub(super) flags: Vec<&'a Flag>,
    /// Absent for the host pass.
    pub(super) code_object_version: Option<u32>,
    pub(super) is_relocatable: bool,
}

impl<'a> GroupSetup<'a> {
    /// Makes a recipe of the arguments of a pass, by adding all others.
    pub(super) fn complete_recipe(&self, pass: PassArguments<'a>) -> Recipe<'a> {
        let definitions = self.definitions(&pass.flags);
        let mut common = self.common_arguments(&pass);
        let texts = verbatim_arguments(&pass.flags)
            .chain(&definitions)
            .chain(&self.defaults.texts_with_paths);
        self.roots.add_to_key_if_spelled_in(texts, &mut common);

        let PassArguments {
            mut args,
            flags,
            code_object_version,
            ..
        } = pass;
        let (of_toolchain, of_user) = flags.split_at(self.count_of_toolchain_flags());
        let forced_includes = self.forced_includes(of_toolchain, of_user);
        let portable_includes = forced_includes
            .iter()
            .map(|header| self.roots.portable(Path::new(header)));

        let toolchain_id = self.defaults.toolchain_id;
        let common_id = toolchain_id.with(Digest::of_all(&common.portable));
        let id = common_id
            .with(Digest::of_all(&args.portable))
            .with(Digest::of_all(portable_includes));
        let is_for_host = code_object_version.is_none();
        let has_flag_for_one_target = flags.iter().any(|flag| flag.target().is_some());
        args.append(common);
        let args_id = Digest::of_all(args.real.iter().chain(&args.portable));
        Recipe {
            toolchain: self.toolchain,
            toolchain_id,
            id,
            id_without_target: (!is_for_host && !has_flag_for_one_target).then_some(common_id),
            args: self.argument_lists.get(&args_id, || Arc::new(args)),
            forced_includes,
            definitions,
            named_files: named_files(&flags, self.spec.root),
            search_path: self.search_path(&flags),
            flags,
            is_for_host,
            code_object_version: code_object_version.unwrap_or_default(),
            directory: self.spec.root,
        }
    }

    /// All arguments after those that choose the pass, except the forced includes.
    fn common_arguments(&self, pass: &PassArguments<'a>) -> KeyedArguments {
        let mut args = KeyedArguments::default();
        args.add([
            "-x",
            "hip",
            "-fno-crash-diagnostics",
            "-fno-color-diagnostics",
        ]);
        args.add(self.target_flag());
        self.add_headers(&mut args);

        // A later flag overrides an earlier one. So the settings override hipcc's flags, and the
        // user's flags override both.
        let (of_toolchain, of_user) = pass.flags.split_at(self.count_of_toolchain_flags());
        for flag in of_toolchain.iter().filter(|flag| is_among_arguments(flag)) {
            args.add(&flag.arguments);
        }
        self.add_settings(pass, &mut args);
        for flag in of_user.iter().filter(|flag| is_among_arguments(flag)) {
            self.add_user_flag(flag, pass.code_object_version, &mut args);
        }

        // Each pass leaves some flags unused. A flag that all of them leave unused gets a warning
        // of ours.
        args.add(["-Wno-error=unused-command-line-argument"]);
        if pass
            .flags
            .iter()
            .any(|flag| flag.kind == FlagKind::SaveTemps)
        {
            // The other spellings write into the package, under names that two sources can share.
            args.add(["-save-temps=obj"]);
        }
        args
    }

    /// How many flags come from configuration files and from hipcc. Those stand first, and reach
    /// every pass.
    fn count_of_toolchain_flags(&self) -> usize {
        self.spec.flags.configured.flags.len() + self.spec.flags.hipcc.flags.len()
    }

    /// Adds the flags for HIP's headers or the built-in ones.
    fn add_headers(&self, args: &mut KeyedArguments) {
        if let Some(hip) = &self.toolchain.hip {
            args.add_path("--rocm-path=", &hip.root, self.roots);
            args.add_path(
                "--hip-device-lib-path=",
                &hip.device_libraries.directory,
                self.roots,
            );
            args.add([format!("--hip-version={}", hip.full_version)]);
        } else {
            args.add([
                "-nogpuinc",
                "-nogpulib",
                "-nostdlibinc",
                "-ffreestanding",
                "-DHIPBUILD_BUILTIN_HEADERS=1",
            ]);
            args.add(["-include", "hip/hip_runtime.h"]);
        }
        for directory in self.system_directories() {
            args.add_path("-isystem", &directory, self.roots);
        }
    }

    /// Adds the flags that the group's settings stand for.
    fn add_settings(&self, pass: &PassArguments<'_>, args: &mut KeyedArguments) {
        let settings = &self.spec.settings;
        args.add([
            settings.opt_flag(),
            format!("-std={}", settings.std.as_deref().unwrap_or("c++17")),
        ]);
        if settings.debug {
            args.add(["-g"]);
        }
        args.add(["-fdebug-compilation-dir=."]);
        if pass.is_relocatable {
            args.add(["-fgpu-rdc"]);
        }
        if self.spec.kind.has_rdc() && self.toolchain.compiler.uses_new_offload_driver {
            args.add(["--no-offload-new-driver"]);
        }
        self.roots.add_prefix_maps(args);
        for directory in &settings.include {
            args.add_path("-I", &join(self.spec.root, &directory.value), self.roots);
        }
        args.add(
            settings
                .defines
                .iter()
                .map(|(name, value)| format!("-D{name}={value}")),
        );
    }

    /// Adds one of the user's flags. `code_object_version` is absent in the host pass.
    fn add_user_flag(
        &self,
        flag: &Flag,
        code_object_version: Option<u32>,
        args: &mut KeyedArguments,
    ) {
        // A driver may warn of a version that is newer than its default, which the user cannot fix.
        // So `-Werror` goes to the front end only.
        let is_newer =
            code_object_version > Some(self.toolchain.compiler.default_code_object_version);
        if is_newer && flag.arguments == ["-Werror"] {
            args.add(["-Xclang"]);
        }
        args.add(&flag.arguments);
    }

    /// The headers to include before the source, in their order. The compiler looks for each in the
    /// package's directory, and then along the include path.
    fn forced_includes(&self, of_toolchain: &[&Flag], of_user: &[&Flag]) -> Vec<String> {
        let settings = &self.spec.settings;
        let mut headers = Vec::new();
        headers.extend(settings.precompile.iter().map(|name| name.value.clone()));
        headers.extend(forced_includes_in(of_toolchain));
        headers.extend(settings.force_include.iter().map(|name| name.value.clone()));
        headers.extend(forced_includes_in(of_user));
        headers
    }

    /// The macros that the settings and these flags define.
    fn definitions(&self, flags: &[&Flag]) -> Vec<String> {
        let defines = self
            .spec
            .settings
            .defines
            .iter()
            .map(|(name, value)| format!("{name}={value}"));
        let of_flags = flags
            .iter()
            .filter(|flag| flag.kind == FlagKind::Macro)
            .flat_map(|flag| flag.values.clone());
        defines.chain(of_flags).collect()
    }
}

/// Whether a flag is passed as it is. The compiler reads its configuration files by itself, and
/// forced includes are added last.
fn is_among_arguments(flag: &Flag) -> bool {
    flag.given_by != GivenBy::Configuration && flag.kind != FlagKind::ForcedInclude
}

/// The arguments that enter the cache key as they are written. The forced includes that we pass on
/// enter it with portable paths.
fn verbatim_arguments<'f>(flags: &'f [&Flag]) -> impl Iterator<Item = &'f String> {
    let verbatim = flags
        .iter()
        .filter(|flag| flag.given_by == GivenBy::Configuration || is_among_arguments(flag));
    verbatim.flat_map(|flag| &flag.arguments)
}

/// The headers that these flags include, except those that the compiler gets from a configuration
/// file.
fn forced_includes_in(flags: &[&Flag]) -> Vec<String> {
    let passed = flags.iter().filter(|flag| {
        flag.kind == FlagKind::ForcedInclude && flag.given_by != GivenBy::Configuration
    });
    passed.map(|flag| flag.value().to_owned()).collect()
}

/// The files that the flags name. For a flag whose meaning we do not know, that is any existing
/// file in its arguments.
fn named_files(flags: &[&Flag], root: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for flag in flags {
        if flag.kind == FlagKind::ReadsFile {
            files.push(join(root, flag.value()));
        } else if matches!(
            flag.kind,
            FlagKind::Backend | FlagKind::Assembler | FlagKind::Forwards | FlagKind::Unknown
        ) {
            let values = flag
                .arguments
                .iter()
                .filter_map(|argument| argument.rsplit('=').next());
            files.extend(
                values
                    .map(|value| join(root, value))
                    .filter(|path| path.is_file()),
            );
        }
    }
    files
}
