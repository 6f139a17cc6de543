//! The recipe of each pass, which begins with the arguments that set it apart from the others.

use super::command_line::Recipe;
use super::common_arguments::PassArguments;
use super::defaults::has_configured_target;
use super::group_setup::GroupSetup;
use super::roots::KeyedArguments;
use crate::config::Source;
use crate::config::flags::{self, Flag};
use crate::plan::{Image, ImageMacros};
use crate::target::{Feature, HipVersion, WaveSize, release};
use crate::toolchain::NO_OTHER_TARGETS;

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

impl<'a> GroupSetup<'a> {
    /// The recipe for one image of a source.
    pub(crate) fn device_recipe(&self, source: &'a Source, image: &Image) -> Recipe<'a> {
        self.complete_recipe(self.device_pass(Some(source), image))
    }

    /// The recipe that preprocesses a source for an image, even if the device libraries lack its
    /// target.
    pub(crate) fn preprocessing_recipe(&self, source: &'a Source, image: &Image) -> Recipe<'a> {
        let mut pass = self.device_pass(Some(source), image);
        pass.args.add(["-nogpulib"]);
        self.complete_recipe(pass)
    }

    /// The recipe under which the compiler would link this image: without `-fgpu-rdc`, and without
    /// any one file's flags.
    pub(crate) fn link_recipe(&self, image: &Image) -> Recipe<'a> {
        let pass = self.device_pass(
            None,
            &Image {
                define: None,
                ..image.clone()
            },
        );
        self.complete_recipe(PassArguments {
            is_relocatable: false,
            ..pass
        })
    }

    /// The recipe for the host code of a source.
    pub(crate) fn host_recipe(&self, source: &'a Source, macros: &ImageMacros) -> Recipe<'a> {
        self.host_recipe_with(self.spec.flags_of(source, &macros.gpu_tables), macros)
    }

    /// The recipe for host code, without those flags of `CXXFLAGS` that device code does not get.
    pub(crate) fn host_recipe_with_common_flags(
        &self,
        source: &'a Source,
        macros: &ImageMacros,
    ) -> Recipe<'a> {
        self.host_recipe_with(
            self.spec
                .flags_of(source, &macros.gpu_tables)
                .filter(|flag| !flag.is_host_only_cxxflag()),
            macros,
        )
    }

    /// The recipe for host code with those of these flags that it can get.
    fn host_recipe_with(
        &self,
        flags: impl Iterator<Item = &'a Flag>,
        macros: &ImageMacros,
    ) -> Recipe<'a> {
        let flags = flags.filter(|flag| !flag.is_only_for_images()).collect();
        let mut args = KeyedArguments::default();
        args.add(["--cuda-host-only", "-ffunction-sections", "-fdata-sections"]);
        if !self.spec.host.is_windows() {
            args.add(["-fPIC"]);
        }
        let wave_size = self
            .spec
            .settings
            .host_wave_size
            .unwrap_or(macros.wave_size);
        add_macros(
            &ImageMacros {
                wave_size,
                ..macros.clone()
            },
            &mut args,
        );
        self.complete_recipe(PassArguments {
            args,
            flags,
            code_object_version: None,
            is_relocatable: self.spec.kind.has_rdc(),
        })
    }

    /// The arguments that choose a device pass and its image, and the flags that reach device code.
    fn device_pass(&self, source: Option<&'a Source>, image: &Image) -> PassArguments<'a> {
        let flags = self.spec.flags.with(source, &image.macros.gpu_tables);
        let flags: Vec<_> = flags.filter(|flag| flag.reaches_device()).collect();
        let stated_version = flags::code_object_version(flags.iter().copied());
        let version = stated_version.unwrap_or_else(|| self.code_object_version(image));
        let mut args = KeyedArguments::default();
        args.add(["--cuda-device-only", "--no-gpu-bundle-output"]);
        if has_configured_target(self.spec.flags) {
            args.add([NO_OTHER_TARGETS]);
        }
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
        if let Some(name) = &image.define {
            args.add([format!("-D{name}=1")]);
        }
        add_macros(&image.macros, &mut args);
        PassArguments {
            args,
            flags,
            code_object_version: Some(version),
            is_relocatable: self.spec.kind.has_rdc(),
        }
    }

    /// The code object version of an image where no flag states one.
    ///
    /// A generic needs version 6. A chip gets the compiler's default, or an older one if `min-hip`
    /// or the device libraries need that.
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
}

/// Whether the user wants to hear of every narrowed 64-bit integer, and not just of lane masks.
pub(crate) fn asks_for_narrowing_warnings(flags: &[&Flag]) -> bool {
    flags
        .iter()
        .flat_map(|flag| &flag.arguments)
        .any(|argument| NARROWING_FLAGS.contains(&argument.as_str()))
}

/// Adds the macros that describe an image's wave size and features.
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
