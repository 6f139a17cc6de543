//! The calls on one group of sources.

use std::path::Path;

use super::call::{given, list, path_value, setting};
use crate::config::{FileFlag, GroupRequest, Scope, Value};
use crate::sys::fs;
use crate::target::Feature;

/// The settings of a group, from [`Build::module`](crate::Build::module) or
/// [`Build::library`](crate::Build::library).
///
/// They outrank the same settings on the [`Build`](crate::Build), and lists add to its lists.
/// The calls that both have work alike, and their examples are written for a `Build`.
///
/// ```
/// let mut build = hip_build::Build::new();
/// build.module("kernels").source("kernels").define("TILE", 16);
/// ```
#[derive(Clone, Debug)]
pub struct Group {
    pub(super) request: GroupRequest,
}

impl Group {
    /// Adds a file, a directory of `.hip` and `.cu` files, or a glob to `sources`.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.module("kernels").source("kernels").source("src/gpu/*.cu");
    /// ```
    #[track_caller]
    pub fn source(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.set("sources", path_value(path))
    }

    /// Adds a file, a directory or a glob to `exclude`.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.module("kernels").source("kernels").exclude("kernels/old");
    /// ```
    #[track_caller]
    pub fn exclude(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.set("exclude", path_value(path))
    }

    /// Adds one argument for one of the group's sources alone.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.module("kernels").file_flag("kernels/softmax.hip", "-ffast-math");
    /// ```
    #[track_caller]
    pub fn file_flag(&mut self, source: impl AsRef<Path>, flag: impl AsRef<str>) -> &mut Self {
        self.request.file_flags.push(FileFlag {
            source: fs::text(source.as_ref()),
            arguments: given(list([flag])),
        });
        self
    }

    /// Adds a table `files.PATTERN`. `configure` may set `flags`, `defines`, `force-include`,
    /// `opt-level` and `bindings` for the sources that a file, a directory or a glob matches.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.module("kernels").files("kernels/gemm_*.hip", |gemm| {
    ///     gemm.define("TILE", 64);
    /// });
    /// ```
    #[track_caller]
    pub fn files(
        &mut self,
        pattern: impl AsRef<Path>,
        configure: impl FnOnce(&mut Self),
    ) -> &mut Self {
        let table = setting(&fs::text(pattern.as_ref()), Self::table_of(configure));
        self.set("files", Value::Table(vec![table]))
    }

    /// Sets `variants` on modules: whether `x.gfx1201.hip` and `x.gfx12.hip` stand in for `x.hip`.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.module("kernels").variants(true);
    /// ```
    #[track_caller]
    pub fn variants(&mut self, variants: bool) -> &mut Self {
        self.set("variants", Value::Bool(variants))
    }

    /// Adds a C++ constant, enumerator or macro to `export-by-image` of modules: Rust gets its value
    /// in each image. It needs this crate's feature `bindings`.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.module("kernels").export_by_image("TILE");
    /// ```
    #[track_caller]
    pub fn export_by_image(&mut self, name: &str) -> &mut Self {
        self.set("export-by-image", list([name]))
    }

    /// Sets `any-host` on modules: whether one prebuilt output serves every host.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.module("kernels").any_host(true);
    /// ```
    #[track_caller]
    pub fn any_host(&mut self, any_host: bool) -> &mut Self {
        self.set("any-host", Value::Bool(any_host))
    }

    /// Adds to `only`: the group is built for those of the targets that match one of these names.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.module("instinct").only(["gfx90a", "gfx942"]);
    /// ```
    #[track_caller]
    pub fn only(&mut self, names: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        self.set("only", list(names))
    }

    /// Adds to `requires`: the group is built for those of the targets that have this feature.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.module("matrix").requires(hip_build::target::Feature::Wmma);
    /// ```
    #[track_caller]
    pub fn requires(&mut self, feature: Feature) -> &mut Self {
        self.set("requires", Value::Text(feature.to_string()))
    }

    /// Adds a Cargo feature to `required-features`. While it is off, the group is a stub.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.module("kernels").required_feature("rocm");
    /// ```
    #[track_caller]
    pub fn required_feature(&mut self, feature: &str) -> &mut Self {
        self.set("required-features", Value::Text(feature.to_owned()))
    }

    /// Sets `rdc` on a library: whether device code can use functions and variables of other files.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.library("ops").rdc(true);
    /// ```
    #[track_caller]
    pub fn rdc(&mut self, rdc: bool) -> &mut Self {
        self.set("rdc", Value::Bool(rdc))
    }

    /// Adds a further library to `link`, as rustc's `-l` takes it.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.library("ops").link("rocblas");
    /// ```
    #[track_caller]
    pub fn link(&mut self, library: &str) -> &mut Self {
        self.set("link", Value::Text(library.to_owned()))
    }

    /// Sets `kind` on a library: `"shared"`, or else `"static"`.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.library("ops").shared(true);
    /// ```
    #[track_caller]
    pub fn shared(&mut self, is_shared: bool) -> &mut Self {
        let kind = if is_shared { "shared" } else { "static" };
        self.set("kind", Value::Text(kind.to_owned()))
    }

    /// Sets `host-wave-size` on a library: the 32 or 64 that its host code sees on every GPU.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.library("ops").host_wave_size(64);
    /// ```
    #[track_caller]
    pub fn host_wave_size(&mut self, lanes: u32) -> &mut Self {
        self.set("host-wave-size", Value::Number(lanes.to_string()))
    }

    /// Adds one argument to a library's `link-flags`.
    ///
    /// ```
    /// # let mut build = hip_build::Build::new();
    /// build.library("ops").shared(true).link_flag("--gc-sections");
    /// ```
    #[track_caller]
    pub fn link_flag(&mut self, flag: impl AsRef<str>) -> &mut Self {
        self.set("link-flags", list([flag]))
    }

    common_settings!();

    /// The keys that `configure` sets on a new group.
    #[track_caller]
    fn table_of(configure: impl FnOnce(&mut Self)) -> Value {
        let mut inner = Self {
            request: GroupRequest::new(given(String::new()), Scope::Module),
        };
        configure(&mut inner);
        for FileFlag { source, arguments } in inner.request.file_flags {
            let table = Value::Table(vec![setting("flags", arguments.value)]);
            inner.request.entries.push(setting(
                "files",
                Value::Table(vec![setting(&source, table)]),
            ));
        }
        Value::Table(inner.request.entries)
    }
}
