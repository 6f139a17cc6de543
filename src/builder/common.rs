//! The calls that a build and a group have in common.

/// Defines the calls for the keys that may stand in any table, in the `impl` of `Build` or `Group`.
///
/// The type needs a field `request` with `entries`, and a function `table_of`. `Path`, `Value` and the functions of `call`
/// must be in scope.
macro_rules! common_settings {
    () => {
        /// Sets `collapse`: when chips share the image of a generic target.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.collapse(hip_build::Collapse::None);
        /// ```
        #[track_caller]
        pub fn collapse(&mut self, collapse: crate::Collapse) -> &mut Self {
            self.set("collapse", Value::Text(collapse.to_string()))
        }

        /// Sets `min-hip`: the oldest HIP runtime that must load the output, such as `"6.4"`.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.min_hip("6.2");
        /// ```
        #[track_caller]
        pub fn min_hip(&mut self, version: &str) -> &mut Self {
            self.set("min-hip", Value::Text(version.to_owned()))
        }

        /// Sets `wave-size` for all chips: 32, 64, or 0 for each chip's default.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.wave_size(64);
        /// ```
        #[track_caller]
        pub fn wave_size(&mut self, lanes: u32) -> &mut Self {
            self.set("wave-size", Value::Number(lanes.to_string()))
        }

        /// Sets `wave-size` for each of these chips, generics or families. All others get their
        /// default.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.wave_sizes([("gfx1100", 64), ("gfx1201", 32)]);
        /// ```
        #[track_caller]
        pub fn wave_sizes(
            &mut self,
            sizes: impl IntoIterator<Item = (impl AsRef<str>, u32)>,
        ) -> &mut Self {
            let mut table = Vec::new();
            for (chip, lanes) in sizes {
                table.push(setting(chip.as_ref(), Value::Number(lanes.to_string())));
            }
            self.set("wave-size", Value::Table(table))
        }

        /// Sets `headers`: an installed HIP's, or the built-in ones.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.headers(hip_build::Headers::Builtin);
        /// ```
        #[track_caller]
        pub fn headers(&mut self, headers: crate::Headers) -> &mut Self {
            self.set("headers", Value::Text(headers.to_string()))
        }

        /// Sets `compress`, which needs this crate's feature `zstd`.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.compress(true);
        /// ```
        #[track_caller]
        pub fn compress(&mut self, compress: bool) -> &mut Self {
            self.set("compress", Value::Bool(compress))
        }

        /// Sets `opt-level`: an [`OptLevel`](crate::OptLevel), 0 to 3, `"s"` or `"z"`.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.opt_level(hip_build::OptLevel::O2);
        /// ```
        #[track_caller]
        pub fn opt_level(&mut self, level: impl std::fmt::Display) -> &mut Self {
            self.set("opt-level", Value::Text(level.to_string()))
        }

        /// Sets `debug`: whether there is debug information.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.debug(std::env::var_os("DEBUG_KERNELS").is_some());
        /// ```
        #[track_caller]
        pub fn debug(&mut self, debug: bool) -> &mut Self {
            self.set("debug", Value::Bool(debug))
        }

        /// Sets `std`: the C++ standard, such as `"c++20"`.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.std("c++20");
        /// ```
        #[track_caller]
        pub fn std(&mut self, standard: &str) -> &mut Self {
            self.set("std", Value::Text(standard.to_owned()))
        }

        /// Adds a directory to `include`.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.include("vendor/include");
        /// ```
        #[track_caller]
        pub fn include(&mut self, directory: impl AsRef<Path>) -> &mut Self {
            self.set("include", path_value(directory))
        }

        /// Adds one of the toolchain's headers to `precompile`. Every source then begins with it,
        /// so it is parsed only once for each image.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.precompile("hip/hip_runtime.h").precompile("vector");
        /// ```
        #[track_caller]
        pub fn precompile(&mut self, header: &str) -> &mut Self {
            self.set("precompile", list([header]))
        }

        /// Adds a header to `force-include`, which every source then begins with.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.force_include("kernels/compat.h");
        /// ```
        #[track_caller]
        pub fn force_include(&mut self, header: impl AsRef<Path>) -> &mut Self {
            self.set("force-include", path_value(header))
        }

        /// Adds a macro to `defines`.
        ///
        /// As in the manifest, a float stays one (`2.0`) and must be finite, a `bool` becomes `1`
        /// or `0`, and a string is passed on as it is.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.define("TILE", 16).define("SCALE", 2.0).define("REAL", "float");
        /// ```
        #[track_caller]
        pub fn define(&mut self, name: &str, value: impl std::fmt::Display) -> &mut Self {
            let define = setting(name, crate::builder::define::value_of(&value));
            self.set("defines", Value::Table(vec![define]))
        }

        /// Adds one argument to `flags`.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.flag("-ffast-math").flag("-Wall");
        /// ```
        #[track_caller]
        pub fn flag(&mut self, flag: impl AsRef<str>) -> &mut Self {
            self.set("flags", list([flag]))
        }

        /// Adds a table `gpus.NAME`. `configure` may set `defines` and `flags` for a chip, a
        /// generation, a family or a generic.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.gpus("gfx11", |gfx11| {
        ///     gfx11.define("TILE", 32);
        /// });
        /// ```
        #[track_caller]
        pub fn gpus(&mut self, name: &str, configure: impl FnOnce(&mut Self)) -> &mut Self {
            let table = setting(name, Self::table_of(configure));
            self.set("gpus", Value::Table(vec![table]))
        }

        /// Sets a limit of `budget` for each kernel. It takes a [`Resource`](crate::Resource), or
        /// its key.
        ///
        /// ```
        /// use hip_build::Resource;
        ///
        /// # let mut build = hip_build::Build::new();
        /// build.budget(&Resource::Vgprs, 128).budget(&Resource::Spills, 0);
        /// ```
        #[track_caller]
        pub fn budget(&mut self, resource: &(impl AsRef<str> + ?Sized), limit: u64) -> &mut Self {
            let entry = setting(resource.as_ref(), Value::Number(limit.to_string()));
            self.set("budget", Value::Table(vec![entry]))
        }

        /// Sets `bindings`: whether Rust gets types for the kernels, or for a library's functions.
        /// It needs this crate's feature `bindings`.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.bindings(true);
        /// ```
        #[track_caller]
        pub fn bindings(&mut self, bindings: bool) -> &mut Self {
            self.set("bindings", Value::Bool(bindings))
        }

        /// Adds a C++ constant, enumerator or macro to `export`, which needs this crate's feature
        /// `bindings`.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.export("BLOCK");
        /// ```
        #[track_caller]
        pub fn export(&mut self, name: &str) -> &mut Self {
            self.set("export", list([name]))
        }

        /// Adds a name or a pattern to `skip-kernels`. Such kernels are built, and get no bindings.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.skip_kernel("cpy_*");
        /// ```
        #[track_caller]
        pub fn skip_kernel(&mut self, pattern: &str) -> &mut Self {
            self.set("skip-kernels", list([pattern]))
        }

        /// Adds a set to `kernel-sets`: the instances of a template, or the kernels that fit a
        /// pattern, share one struct of arguments, and are found at run time.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.kernel_set("Gemv", "gemv").kernel_set("Unary", "u*_f32");
        /// ```
        #[track_caller]
        pub fn kernel_set(&mut self, name: &str, pattern: &str) -> &mut Self {
            let set = setting(name, Value::Text(pattern.to_owned()));
            self.set("kernel-sets", Value::Table(vec![set]))
        }

        /// Adds to `rust-types`: the bindings use your own Rust type for this C++ type.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.rust_type("__half", "half::f16");
        /// ```
        #[track_caller]
        pub fn rust_type(&mut self, cxx_type: &str, rust_type: &str) -> &mut Self {
            let pair = setting(cxx_type, Value::Text(rust_type.to_owned()));
            self.set("rust-types", Value::Table(vec![pair]))
        }

        /// Sets `optional`: whether a machine without any toolchain gets stubs, and not an error.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.optional(true);
        /// ```
        #[track_caller]
        pub fn optional(&mut self, optional: bool) -> &mut Self {
            self.set("optional", Value::Bool(optional))
        }

        /// Sets `link-runtime`: whether the program is linked with the HIP runtime.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// // The program opens libamdhip64 itself.
        /// build.link_runtime(false);
        /// ```
        #[track_caller]
        pub fn link_runtime(&mut self, links: bool) -> &mut Self {
            self.set("link-runtime", Value::Bool(links))
        }

        /// Adds a table `features.NAME`: the keys that `configure` sets count while that Cargo
        /// feature is on.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.feature("double", |double| {
        ///     double.define("REAL", "double");
        /// });
        /// ```
        #[track_caller]
        pub fn feature(&mut self, name: &str, configure: impl FnOnce(&mut Self)) -> &mut Self {
            let table = setting(name, Self::table_of(configure));
            self.set("features", Value::Table(vec![table]))
        }

        /// Adds a Cargo feature to `overrides`, within [`feature`](Self::feature). Where the two
        /// features give one thing different values, the one that is being configured wins.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.feature("double", |double| {
        ///     double.define("REAL", "double").overrides("single");
        /// });
        /// ```
        #[track_caller]
        pub fn overrides(&mut self, feature: &str) -> &mut Self {
            self.set("overrides", list([feature]))
        }

        /// Adds a table `profile.NAME`: the keys that `configure` sets count in that
        /// [`Profile`](crate::Profile) or custom profile, and in those that inherit from it.
        ///
        /// ```
        /// # let mut build = hip_build::Build::new();
        /// build.profile(hip_build::Profile::Dev, |dev| {
        ///     dev.debug(true);
        /// });
        /// ```
        #[track_caller]
        pub fn profile(
            &mut self,
            profile: impl AsRef<str>,
            configure: impl FnOnce(&mut Self),
        ) -> &mut Self {
            let table = setting(profile.as_ref(), Self::table_of(configure));
            self.set("profile", Value::Table(vec![table]))
        }

        /// Records a key with its value, which is checked when the build runs.
        #[track_caller]
        fn set(&mut self, key: &str, value: Value) -> &mut Self {
            self.request.entries.push(setting(key, value));
            self
        }
    };
}
