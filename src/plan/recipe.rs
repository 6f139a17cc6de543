//! Command lines: all that a compile is told, except for its source and its output.

use std::path::{Path, PathBuf};

use super::image::{Image, Macros};
use super::roots::{Args, Roots};
use super::search_path::SearchPath;
use crate::config::{Config, Group, Source, join};
use crate::sys::{Command, Digest};
use crate::target::{Feature, HipVersion, Target, WaveSize};
use crate::toolchain::Toolchain;

/// The first runtime that we trust with each code object version, newest first.
const CODE_OBJECT_VERSIONS: [(u32, HipVersion); 2] = [(6, HipVersion::new(6, 4)), (5, HipVersion::new(5, 4))];

/// Makes the recipes of one group.
#[derive(Clone, Debug)]
pub(crate) struct Cookbook<'a> {
    pub(crate) config: &'a Config,
    pub(crate) group: &'a Group,
    pub(crate) toolchain: &'a Toolchain,
    pub(crate) roots: &'a Roots,
    pub(crate) min_hip: HipVersion,
    /// The folder with `include` and `builtin`, which hold our own headers.
    pub(crate) own_headers: &'a Path,
    /// `CXXFLAGS` and what else reaches the host pass only.
    pub(crate) host_flags: Vec<String>,
}

/// How one pass compiles a source.
#[derive(Clone, Debug)]
pub(crate) struct Recipe<'a> {
    pub(crate) toolchain: &'a Toolchain,
    pub(crate) args: Args,
    pub(crate) search_path: SearchPath,
    /// The user's flags and macro definitions.
    pub(crate) user_args: Vec<String>,
    /// The hash of the toolchain and the portable arguments.
    pub(crate) id: Digest,
    /// The code object version that a device pass gives.
    pub(crate) code_object_version: u32,
    /// For a device pass, the hash of what all images of a source have in common.
    kin: Option<Digest>,
    folder: &'a Path,
}

impl Recipe<'_> {
    /// The command with these further arguments.
    pub(crate) fn command(&self, more: impl IntoIterator<Item = impl Into<String>>) -> Command {
        let args = self.args.real.iter().cloned().chain(more.into_iter().map(Into::into));
        Command { folder: Some(self.folder.to_owned()), ..self.toolchain.command(args) }
    }

    /// Whether a header other than clang's wrapper comes before each source.
    pub(crate) fn forces_includes(&self) -> bool {
        self.args
            .real
            .iter()
            .any(|arg| ["-include", "--include", "-imacros", "--imacros", "@"].iter().any(|it| arg.starts_with(it)))
    }

    /// Whether both are device passes that differ in nothing but their target and its macros.
    pub(crate) fn is_akin_to(&self, other: &Self) -> bool {
        let is_for_one_target = |arg: &String| arg.starts_with("-Xarch_");
        self.kin.is_some()
            && self.kin == other.kin
            && !self.forces_includes()
            && !self.user_args.iter().any(is_for_one_target)
    }

    /// What may be files that the flags name, such as `@file` and linked bitcode. No dependency file lists those.
    pub(crate) fn possible_inputs(&self) -> impl Iterator<Item = PathBuf> {
        let names =
            self.user_args.iter().filter(|arg| !arg.starts_with("-D")).filter_map(|arg| match arg.strip_prefix('-') {
                Some(option) => Some(option.split_once('=')?.1),
                None => Some(arg.trim_start_matches('@')),
            });
        names.map(|name| join(self.folder, name))
    }
}

impl<'a> Cookbook<'a> {
    /// The recipe for one image of a source.
    pub(crate) fn device(&self, source: &Source, image: &Image) -> Recipe<'a> {
        self.device_as(source, image, &image.target, &image.macros, &[])
    }

    /// The recipe of an image, for another target and macros, and with further flags.
    pub(crate) fn device_as(
        &self,
        source: &Source,
        image: &Image,
        target: &Target,
        macros: &Macros,
        more: &[&str],
    ) -> Recipe<'a> {
        let flags: Vec<_> = self.toolchain.hipcc_flags().iter().chain(self.group.flags_of(source)).collect();
        let version = code_object_version_in(&flags).unwrap_or_else(|| self.code_object_version(image));
        let mut args = Args::default();
        args.add(["--cuda-device-only", "--no-gpu-bundle-output"]);
        args.add([format!("--offload-arch={target}"), format!("-mcode-object-version={version}")]);
        match (macros.wave_size, image.is_default_wave_size) {
            (_, true) => {}
            (WaveSize::Wave64, false) => args.add(["-mwavefrontsize64"]),
            (WaveSize::Wave32, false) => args.add(["-mno-wavefrontsize64"]),
        }
        if macros.wave_size == WaveSize::Wave64 {
            // A ballot in a 32-bit variable drops half the lanes, and `-Wall` does not say so.
            args.add(["-Wshorten-64-to-32", "-Wno-error=shorten-64-to-32"]);
        }
        args.add(image.define.iter().map(|name| format!("-D{name}=1")));
        args.add(more.iter().copied());
        self.finish(args, source, macros, &[], version)
    }

    /// The recipe under which the compiler would link this image: one without `-fgpu-rdc`, and any one file's flags.
    pub(crate) fn link(&self, image: &Image) -> Recipe<'a> {
        let anonymous = Source { path: PathBuf::new(), name: String::new(), flags: Vec::new() };
        let mut recipe = self.device(&anonymous, &Image { define: None, ..image.clone() });
        recipe.args.real.retain(|arg| arg != "-fgpu-rdc");
        recipe
    }

    /// The recipe for the host code of a source.
    pub(crate) fn host(&self, source: &Source, macros: &Macros) -> Recipe<'a> {
        let mut args = Args::default();
        args.add(["--cuda-host-only", "-ffunction-sections", "-fdata-sections"]);
        args.add((!self.config.is_for_windows()).then_some("-fPIC"));
        self.finish(args, source, macros, &self.host_flags, 0)
    }

    /// The folders in which any source of the group looks for headers.
    pub(crate) fn include_folders(&self) -> Vec<PathBuf> {
        let macros = Macros { wave_size: WaveSize::Wave64, features: Vec::new() };
        let distinct =
            self.group.sources.iter().enumerate().filter(|(at, source)| *at == 0 || !source.flags.is_empty());
        distinct
            .flat_map(|(_, source)| self.host(source, &macros).search_path.all().cloned().collect::<Vec<_>>())
            .collect()
    }

    /// The Rust target of the host program.
    pub(crate) fn triple(&self) -> String {
        self.config.triple.clone().unwrap_or_else(|| self.toolchain.compiler.rust_triple())
    }

    /// The `--target` flag of a cross build.
    pub(crate) fn target_flag(&self) -> Option<String> {
        let triple = self.config.triple.as_deref().filter(|triple| self.toolchain.compiler.is_cross_to(triple))?;
        Some(format!("--target={}", triple.replace("riscv64gc", "riscv64").replace("gnullvm", "gnu")))
    }

    /// An ID of the source that is the same in every checkout, and in no other source of the program.
    pub(crate) fn unit_id(&self, source: &Source) -> String {
        format!("-cuid={}", Digest::of_all([&self.config.package, &self.group.name, &source.name]))
    }

    /// Version 6 for a generic; for a chip the compiler's own, as far as the runtime and the libraries have it.
    fn code_object_version(&self, image: &Image) -> u32 {
        let default = self.toolchain.compiler.default_code_object_version;
        let fits = |&(version, since): &(u32, HipVersion)| {
            version <= default && since <= self.min_hip && self.toolchain.has_code_object_version(version)
        };
        if image.target.is_generic() { 6 } else { CODE_OBJECT_VERSIONS.into_iter().find(fits).map_or(4, |it| it.0) }
    }

    fn finish(
        &self,
        mut args: Args,
        source: &Source,
        macros: &Macros,
        pass_flags: &[String],
        version: u32,
    ) -> Recipe<'a> {
        let (settings, root) = (&self.group.settings, &self.config.root);
        add_macros(macros, &mut args);
        let own = args.portable.len();
        args.add(["-x", "hip", "-fno-crash-diagnostics", "-fno-color-diagnostics", "-Qunused-arguments"]);
        args.add(self.target_flag());
        let own_folders = self.add_headers(&mut args);
        args.add(self.toolchain.hipcc_flags());
        args.add([settings.opt_flag(), format!("-std={}", settings.std.as_deref().unwrap_or("c++17"))]);
        args.add(settings.debug.then_some("-g"));
        args.add(["-fdebug-compilation-dir=."]);
        if settings.rdc {
            args.add(["-fgpu-rdc"]);
            args.add(self.toolchain.compiler.uses_new_offload_driver.then_some("--no-offload-new-driver"));
        }
        self.roots.add_prefix_maps(&mut args);

        for folder in &settings.include {
            args.add_path("-I", &join(root, &folder.value), self.roots);
        }
        // The compiler looks in its working folder, the package's, and then along the include path.
        for file in &settings.force_include {
            args.add_path("-include", Path::new(&file.value), self.roots);
        }
        let defines = settings.defines.iter().map(|(name, value)| format!("-D{name}={value}"));
        let flags = settings.flags.iter().chain(&source.flags).chain(pass_flags).chain(&self.group.last_flags);
        let user_args: Vec<_> = defines.chain(flags.cloned()).collect();
        let compiler = &self.toolchain.compiler;
        for arg in &user_args {
            // A driver may warn of a version that is newer than its default. That is not the user's warning to mend.
            let is_for_frontend = arg == "-Werror" && version > compiler.default_code_object_version;
            args.add(is_for_frontend.then_some("-Xclang").into_iter().chain([arg.as_str()]));
        }

        let defaults =
            [&[compiler.resource_folder.join("include/cuda_wrappers")][..], &compiler.include_folders].concat();
        Recipe {
            toolchain: self.toolchain,
            search_path: SearchPath::new(&args.real, root, &defaults, own_folders),
            id: self.toolchain.id.with(Digest::of_all(&args.portable)),
            kin: (version != 0).then(|| self.toolchain.id.with(Digest::of_all(&args.portable[own..]))),
            args,
            user_args,
            code_object_version: version,
            folder: root,
        }
    }

    /// Adds the flags for HIP's headers or the built-in ones, and returns the folders that it adds.
    fn add_headers(&self, args: &mut Args) -> Vec<PathBuf> {
        let mut folders = vec![self.own_headers.join("include")];
        if let Some(hip) = &self.toolchain.hip {
            args.add_path("--rocm-path=", &hip.root, self.roots);
            args.add_path("--hip-device-lib-path=", &hip.device_libraries.folder, self.roots);
            args.add([format!("--hip-version={}", hip.full_version)]);
            // Clang searches the installation last, after any other HIP in the system's folders. But to move a
            // system folder forward would break the `#include_next` of the C++ library.
            let is_default = self.toolchain.compiler.include_folders.contains(&hip.include_folder());
            folders.extend((!is_default).then(|| hip.include_folder()));
        } else {
            args.add(["-nogpuinc", "-nogpulib", "-nostdlibinc", "-ffreestanding", "-DHIPBUILD_BUILTIN_HEADERS=1"]);
            args.add(["-include", "hip/hip_runtime.h"]);
            folders.push(self.own_headers.join("builtin"));
        }
        for folder in &folders {
            args.add_path("-isystem", folder, self.roots);
        }
        folders
    }
}

fn add_macros(macros: &Macros, args: &mut Args) {
    let size = macros.wave_size;
    args.add([format!("-DHIPBUILD_WAVE_SIZE={size}")]);
    // Older compilers define these, for the host wrongly; newer ones do not, and HIP's headers up to 6.4 need them.
    for name in ["__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__"] {
        args.add([format!("-U{name}"), format!("-D{name}={size}")]);
    }
    args.add(
        Feature::all().iter().map(|it| format!("-D{}={}", it.macro_name(), u8::from(macros.features.contains(it)))),
    );
}

/// The code object version that the flags ask for.
pub(super) fn code_object_version_in(flags: &[&String]) -> Option<u32> {
    flags.iter().rev().find_map(|flag| flag.strip_prefix("-mcode-object-version=")?.parse().ok())
}
