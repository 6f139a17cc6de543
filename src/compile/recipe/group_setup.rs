//! A group with its toolchain, and the recipes of its passes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::command_line::Recipe;
use super::defaults::CompilerDefaults;
use super::roots::{KeyedArguments, CheckoutRoots};
use super::search_path::SearchPath;
use crate::config::flags::{self, Flag, FlagKind, GivenBy};
use crate::config::{Config, GroupConfig, Host, Source, join};
use crate::plan::{Image, ImageMacros};
use crate::sys::Digest;
use crate::target::{Feature, HipVersion, WaveSize, release};
use crate::toolchain::Toolchain;

/// The first runtime that we trust with each code object version, newest first.
const CODE_OBJECT_VERSIONS: [(u32, HipVersion); 2] =
    [(6, release::CODE_OBJECT_V6), (5, release::CODE_OBJECT_V5)];

/// The flags with which users ask for every warning about a narrowed 64-bit integer.
const NARROWING_FLAGS: [&str; 5] = [
    "-Wshorten-64-to-32",
    "-Werror=shorten-64-to-32",
    "-Wconversion",
    "-Werror=conversion",
    "-Weverything",
];

/// All that the compiles of one group have in common.
#[derive(Clone, Debug)]
pub(crate) struct GroupSetup<'a> {
    pub(crate) config: &'a Config,
    pub(crate) group: &'a GroupConfig,
    pub(crate) toolchain: &'a Toolchain,
    pub(crate) defaults: &'a CompilerDefaults,
    pub(crate) roots: &'a CheckoutRoots,
    pub(crate) min_hip: HipVersion,
    /// The directory with `include` and `builtin`, which hold our own headers.
    pub(crate) own_headers: &'a Path,
}

/// The arguments in which the passes over one source differ.
struct PassArguments<'a> {
    args: KeyedArguments,
    flags: Vec<&'a Flag>,
    /// Absent for the host pass.
    code_object_version: Option<u32>,
    is_relocatable: bool,
}

impl<'a> GroupSetup<'a> {
    /// The recipe for one image of a source.
    pub(crate) fn device(&self, source: &'a Source, image: &Image) -> Recipe<'a> {
        self.recipe(self.device_pass(self.group.flags_of(source), image))
    }

    /// The recipe that preprocesses a source for an image, even if the device libraries lack its
    /// target.
    pub(crate) fn preprocessing(&self, source: &'a Source, image: &Image) -> Recipe<'a> {
        let mut pass = self.device_pass(self.group.flags_of(source), image);
        pass.args.add(["-nogpulib"]);
        self.recipe(pass)
    }

    /// The recipe under which the compiler would link this image: without `-fgpu-rdc`, and without
    /// any one file's flags.
    pub(crate) fn link(&self, image: &Image) -> Recipe<'a> {
        let pass = self.device_pass(
            self.group.shared_flags(),
            &Image {
                define: None,
                ..image.clone()
            },
        );
        self.recipe(PassArguments {
            is_relocatable: false,
            ..pass
        })
    }

    /// The recipe for the host code of a source.
    pub(crate) fn host_recipe(&self, source: &'a Source, macros: &ImageMacros) -> Recipe<'a> {
        self.host_with(self.group.flags_of(source).collect(), macros)
    }

    /// The same without those flags of `CXXFLAGS` that device code does not get.
    pub(crate) fn host_with_common_flags(
        &self,
        source: &'a Source,
        macros: &ImageMacros,
    ) -> Recipe<'a> {
        self.host_with(
            self.group
                .flags_of(source)
                .filter(|flag| !flag.is_host_only_cxxflag())
                .collect(),
            macros,
        )
    }

    fn host_with(&self, flags: Vec<&'a Flag>, macros: &ImageMacros) -> Recipe<'a> {
        let mut args = KeyedArguments::default();
        args.add(["--cuda-host-only", "-ffunction-sections", "-fdata-sections"]);
        args.add((!self.config.is_for_windows()).then_some("-fPIC"));
        add_macros(macros, &mut args);
        self.recipe(PassArguments {
            args,
            flags,
            code_object_version: None,
            is_relocatable: self.group.kind.has_rdc(),
        })
    }

    /// The directories in which any source of the group looks for headers.
    pub(crate) fn include_directories(&self) -> Vec<PathBuf> {
        self.search_path(&self.group.all_flags().collect::<Vec<_>>())
            .all()
            .cloned()
            .collect()
    }

    /// The system on which the program runs.
    pub(crate) fn host(&self) -> &'a Host {
        &self.defaults.host
    }

    /// The `--target` flag of a cross build.
    pub(crate) fn target_flag(&self) -> Option<&'a str> {
        self.defaults.target_flag.as_deref()
    }

    /// An ID of the source that is the same in every checkout, and in no other source of the
    /// program.
    pub(crate) fn cuid_flag(&self, source: &Source) -> String {
        format!(
            "-cuid={}",
            Digest::of_all([&self.config.package, &self.group.name, &source.name])
        )
    }

    fn device_pass(
        &self,
        flags: impl Iterator<Item = &'a Flag>,
        image: &Image,
    ) -> PassArguments<'a> {
        let flags: Vec<_> = flags.filter(|flag| flag.reaches_device()).collect();
        let stated_version = flags::code_object_version(flags.iter().copied());
        let version = stated_version.unwrap_or_else(|| self.code_object_version(image));
        let mut args = KeyedArguments::default();
        args.add(["--cuda-device-only", "--no-gpu-bundle-output"]);
        args.add([
            format!("--offload-arch={}", image.target),
            format!("-mcode-object-version={version}"),
        ]);
        match (image.wave_size(), image.is_default_wave_size) {
            (_, true) => {}
            (WaveSize::Wave64, false) => args.add(["-mwavefrontsize64"]),
            (WaveSize::Wave32, false) => args.add(["-mno-wavefrontsize64"]),
        }
        if image.wave_size() == WaveSize::Wave64 && !asks_for_narrowing_warnings(&flags) {
            // A ballot in a 32-bit variable drops half the lanes, and `-Wall` does not say so.
            args.add(["-Wshorten-64-to-32", "-Wno-error=shorten-64-to-32"]);
        }
        args.add(image.define.iter().map(|name| format!("-D{name}=1")));
        add_macros(&image.macros, &mut args);
        PassArguments {
            args,
            flags,
            code_object_version: Some(version),
            is_relocatable: self.group.kind.has_rdc(),
        }
    }

    /// Version 6 for a generic; for a chip the compiler's own, as far as the runtime and the
    /// libraries have it.
    fn code_object_version(&self, image: &Image) -> u32 {
        if image.target.is_generic() {
            return 6;
        }
        for (version, since) in CODE_OBJECT_VERSIONS {
            let is_loaded = since <= self.min_hip;
            let is_built = version <= self.toolchain.compiler.default_code_object_version
                && self.toolchain.has_code_object_version(version);
            if is_loaded && is_built {
                return version;
            }
        }
        4
    }

    fn recipe(&self, pass: PassArguments<'a>) -> Recipe<'a> {
        let PassArguments {
            mut args,
            flags,
            code_object_version,
            is_relocatable,
        } = pass;
        let of_target = args.portable.len();
        args.add([
            "-x",
            "hip",
            "-fno-crash-diagnostics",
            "-fno-color-diagnostics",
        ]);
        args.add(self.target_flag());
        self.add_headers(&mut args);

        // hipcc's flags give way to the settings, and all others outrank them.
        let (of_toolchain, of_user) = flags.split_at(self.count_of_toolchain_flags());
        for flag in of_toolchain.iter().filter(|flag| is_among_arguments(flag)) {
            args.add(&flag.arguments);
        }
        self.add_settings(is_relocatable, &mut args);
        for flag in of_user.iter().filter(|flag| is_among_arguments(flag)) {
            self.add_user_flag(flag, code_object_version, &mut args);
        }
        // Each pass leaves some flags unused. A flag that all of them leave unused gets a warning
        // of ours.
        args.add(["-Wno-error=unused-command-line-argument"]);
        if flags.iter().any(|flag| flag.kind == FlagKind::SaveTemps) {
            // The other spellings write into the package, under names that two sources can share.
            args.add(["-save-temps=obj"]);
        }

        let definitions = self.definitions(&flags);
        let texts = verbatim_arguments(&flags)
            .chain(&definitions)
            .chain(&self.defaults.texts_with_paths);
        self.roots.key_those_named_in(texts, &mut args);

        let forced_includes = self.forced_includes(of_toolchain, of_user);
        let portable_includes = forced_includes
            .iter()
            .map(|header| self.roots.portable(Path::new(header)));
        let toolchain_id = self.defaults.toolchain_id;
        let shared_id = toolchain_id.with(Digest::of_all(&args.portable[of_target..]));
        let is_for_one_target = flags.iter().any(|flag| flag.target().is_some());
        Recipe {
            toolchain: self.toolchain,
            toolchain_id,
            id: shared_id
                .with(Digest::of_all(&args.portable[..of_target]))
                .with(Digest::of_all(portable_includes)),
            id_without_target: (code_object_version.is_some() && !is_for_one_target)
                .then_some(shared_id),
            args,
            forced_includes,
            definitions,
            named_files: named_files(&flags, &self.config.root),
            search_path: self.search_path(&flags),
            flags,
            code_object_version: code_object_version.unwrap_or_default(),
            directory: &self.config.root,
        }
    }

    /// How many flags come from configuration files and from hipcc. Those stand first, and reach
    /// every pass.
    fn count_of_toolchain_flags(&self) -> usize {
        self.group.flags.configured.flags.len() + self.group.flags.hipcc.flags.len()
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

    /// The directories of our own headers and of HIP's.
    fn system_directories(&self) -> Vec<PathBuf> {
        let mut directories = vec![self.own_headers.join("include")];
        match &self.toolchain.hip {
            None => directories.push(self.own_headers.join("builtin")),
            // To move one of the compiler's own directories forward would break the `#include_next`
            // of the C++ library.
            Some(hip)
                if self
                    .toolchain
                    .compiler
                    .include_directories
                    .contains(&hip.include_directory()) => {}
            // Clang would search the installation last, after any other HIP in the system's
            // directories.
            Some(hip) => directories.push(hip.include_directory()),
        }
        directories
    }

    fn add_settings(&self, is_relocatable: bool, args: &mut KeyedArguments) {
        let settings = &self.group.settings;
        args.add([
            settings.opt_flag(),
            format!("-std={}", settings.std.as_deref().unwrap_or("c++17")),
        ]);
        args.add(settings.debug.then_some("-g"));
        args.add(["-fdebug-compilation-dir=."]);
        args.add(is_relocatable.then_some("-fgpu-rdc"));
        if self.group.kind.has_rdc() && self.toolchain.compiler.uses_new_offload_driver {
            args.add(["--no-offload-new-driver"]);
        }
        self.roots.add_prefix_maps(args);
        for directory in &settings.include {
            args.add_path("-I", &join(&self.config.root, &directory.value), self.roots);
        }
        args.add(
            settings
                .defines
                .iter()
                .map(|(name, value)| format!("-D{name}={value}")),
        );
    }

    fn add_user_flag(&self, flag: &Flag, code_object_version: Option<u32>, args: &mut KeyedArguments) {
        // A driver may warn of a version that is newer than its default. That is not the user's
        // warning to fix.
        let is_newer =
            code_object_version > Some(self.toolchain.compiler.default_code_object_version);
        if is_newer && flag.arguments == ["-Werror"] {
            args.add(["-Xclang"]);
        }
        args.add(&flag.arguments);
    }

    /// The compiler looks for each in its working directory, the package's, and then along the
    /// include path.
    fn forced_includes(&self, of_toolchain: &[&Flag], of_user: &[&Flag]) -> Vec<String> {
        let mut headers = forced_includes_in(of_toolchain);
        headers.extend(
            self.group
                .settings
                .force_include
                .iter()
                .map(|header| header.value.clone()),
        );
        headers.extend(forced_includes_in(of_user));
        headers
    }

    fn definitions(&self, flags: &[&Flag]) -> Vec<String> {
        let defines = self
            .group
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

    fn search_path(&self, flags: &[&Flag]) -> SearchPath {
        let root = &self.config.root;
        let mut directories: Vec<_> = self
            .group
            .settings
            .include
            .iter()
            .map(|directory| join(root, &directory.value))
            .collect();
        directories.extend(self.system_directories());
        directories.extend(self.defaults.include_directories.iter().cloned());
        SearchPath::new(
            directories,
            flags,
            root,
            Arc::clone(&self.defaults.toolchain_headers),
        )
    }
}

/// Whether the user wants to hear of every narrowed 64-bit integer, and not just of lane masks.
pub(crate) fn asks_for_narrowing_warnings(flags: &[&Flag]) -> bool {
    flags
        .iter()
        .flat_map(|flag| &flag.arguments)
        .any(|argument| NARROWING_FLAGS.contains(&argument.as_str()))
}

/// The compiler reads its configuration files by itself, and forced includes are kept apart.
fn is_among_arguments(flag: &Flag) -> bool {
    flag.given_by != GivenBy::Configuration && flag.kind != FlagKind::ForcedInclude
}

/// The arguments that enter the key as they are written. The forced includes that we pass on enter
/// it by their roots.
fn verbatim_arguments<'f>(flags: &'f [&Flag]) -> impl Iterator<Item = &'f String> {
    let verbatim = flags
        .iter()
        .filter(|flag| flag.given_by == GivenBy::Configuration || is_among_arguments(flag));
    verbatim.flat_map(|flag| &flag.arguments)
}

fn forced_includes_in(flags: &[&Flag]) -> Vec<String> {
    let passed = flags.iter().filter(|flag| {
        flag.kind == FlagKind::ForcedInclude && flag.given_by != GivenBy::Configuration
    });
    passed.map(|flag| flag.value().to_owned()).collect()
}

/// The files that the flags name, or may.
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

fn add_macros(macros: &ImageMacros, args: &mut KeyedArguments) {
    let size = macros.wave_size;
    args.add([format!("-DHIPBUILD_WAVE_SIZE={size}")]);
    // Older compilers define these, for the host wrongly; newer ones do not, and HIP's headers up
    // to 6.4 need them.
    for name in ["__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__"] {
        args.add([format!("-U{name}"), format!("-D{name}={size}")]);
    }
    for feature in Feature::all() {
        args.add([format!(
            "-D{}={}",
            feature.macro_name(),
            u8::from(macros.features.contains(feature))
        )]);
    }
}
