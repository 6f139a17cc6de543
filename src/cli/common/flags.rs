//! The flags with which a command names a package and overrides its settings.

use std::path::PathBuf;

use crate::config::{
    Config, FeatureRequest, Given, Headers, Origin, Profile, Request, Value, entry,
};

/// The flags that name packages, and choose their Cargo features and their profile.
#[derive(Debug, Default, clap::Args)]
pub(crate) struct PackageFlags {
    /// The package's Cargo.toml [default: the nearest one]
    #[arg(long, value_name = "PATH")]
    pub(crate) manifest_path: Option<PathBuf>,
    /// A package of the workspace, or one that it depends on
    #[arg(long = "package", short, value_name = "NAME")]
    pub(super) packages: Vec<String>,
    /// Every member of the workspace that uses hip-build
    #[arg(long, conflicts_with = "packages")]
    pub(super) workspace: bool,
    /// The Cargo profile [default: release; for prebuild, dev too]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Cargo features to turn on, separated by commas or spaces
    #[arg(long, short = 'F', value_name = "FEATURES")]
    features: Vec<String>,
    /// Turn on all Cargo features
    #[arg(long)]
    all_features: bool,
    /// Leave the default Cargo features off
    #[arg(long)]
    no_default_features: bool,
}

/// The flags of the commands that plan a build: the package, and overrides of its settings.
#[derive(Debug, Default, clap::Args)]
pub(crate) struct BuildFlags {
    #[command(flatten)]
    pub(super) package: PackageFlags,
    /// The GPUs to build for
    #[arg(long, value_name = "LIST")]
    targets: Vec<String>,
    /// When chips share a generic target: safe, all or none
    #[arg(long, value_name = "POLICY")]
    collapse: Option<String>,
    /// 0, 32, 64, or per chip as gfx1100=64
    #[arg(long, value_name = "SIZE")]
    wave_size: Option<String>,
    /// The oldest HIP runtime that must load the output
    #[arg(long, value_name = "VERSION")]
    min_hip: Option<String>,
    /// The Rust target of the host program [default: the compiler's own]
    #[arg(long, value_name = "TRIPLE")]
    host: Option<String>,
    /// How many compilers run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<std::num::NonZeroUsize>,
    /// Read only the manifest, even if the build script does more than `hip_build::build()`
    #[arg(long)]
    pub(super) no_build_script: bool,
}

impl PackageFlags {
    /// The package with this manifest, or else the nearest one, with its default features.
    pub(crate) fn for_manifest(manifest_path: Option<PathBuf>) -> Self {
        Self {
            manifest_path,
            ..Self::default()
        }
    }

    /// Whether any of these flags is given.
    pub(crate) fn is_any_given(&self) -> bool {
        self.manifest_path.is_some()
            || self.names_packages()
            || self.profile.is_some()
            || !self.features.is_empty()
            || self.all_features
            || self.no_default_features
    }

    /// Whether `-p` or `--workspace` is given.
    pub(crate) fn names_packages(&self) -> bool {
        self.workspace || !self.packages.is_empty()
    }

    /// The choice of packages and features, as Cargo's own flags.
    pub(super) fn for_cargo(&self) -> Vec<String> {
        let mut flags: Vec<_> = self
            .packages
            .iter()
            .map(|name| format!("--package={name}"))
            .collect();
        flags.extend(
            self.features
                .iter()
                .map(|list| format!("--features={list}")),
        );
        for (is_given, flag) in [
            (self.workspace, "--workspace"),
            (self.all_features, "--all-features"),
            (self.no_default_features, "--no-default-features"),
        ] {
            flags.extend(is_given.then(|| flag.to_owned()));
        }
        flags
    }

    /// The request to build the package as its manifest describes it.
    pub(crate) fn request(&self) -> Request {
        // The path is always stated, since under `cargo xtask` the usual default,
        // `CARGO_MANIFEST_DIR`, is the xtask's own directory.
        let manifest_path = self
            .manifest_path
            .clone()
            .unwrap_or_else(Config::nearest_manifest);
        Request {
            reads_metadata: true,
            manifest_path: Some(manifest_path),
            features: Some(FeatureRequest {
                names: self.feature_names(),
                all: self.all_features,
                default: !self.no_default_features,
            }),
            profile: self
                .profile
                .clone()
                .or(Some(Profile::Release.name().into())),
            ..Request::default()
        }
    }

    /// The names in all `--features` flags.
    fn feature_names(&self) -> Vec<Given<String>> {
        let mut names = Vec::new();
        for list in &self.features {
            for name in list.split([',', ' ']).filter(|name| !name.is_empty()) {
                names.push(Given {
                    value: name.to_owned(),
                    origin: Origin::Flag("--features"),
                });
            }
        }
        names
    }
}

impl BuildFlags {
    /// Whether `--profile` is given.
    pub(crate) fn names_profile(&self) -> bool {
        self.package.profile.is_some()
    }

    /// The values of all `--targets` flags, if there are any.
    pub(super) fn target_list(&self) -> Option<String> {
        as_one_list(&self.targets)
    }

    /// The request to build a package with these flags overriding its settings.
    pub(super) fn request(&self) -> Request {
        let mut request = self.package.request();
        request.triple.clone_from(&self.host);
        request.jobs = self.jobs.map(usize::from);
        override_targets(&mut request, &self.targets);
        if let Some(policy) = &self.collapse {
            override_setting(&mut request, "--collapse", policy);
        }
        if let Some(size) = &self.wave_size {
            override_setting(&mut request, "--wave-size", size);
        }
        if let Some(version) = &self.min_hip {
            override_setting(&mut request, "--min-hip", version);
        }
        request
    }
}

/// Gives `value` to the setting that has the name of `flag`, whatever the package says.
pub(crate) fn override_setting(request: &mut Request, flag: &'static str, value: &str) {
    let key = flag.trim_start_matches('-');
    let value = Value::Text(value.to_owned());
    request
        .overrides
        .push(entry(key, value, Origin::Flag(flag)));
}

/// Overrides `targets` with the values of all `--targets` flags, if there are any.
pub(crate) fn override_targets(request: &mut Request, lists: &[String]) {
    if let Some(list) = as_one_list(lists) {
        override_setting(request, "--targets", &list);
    }
}

fn as_one_list(lists: &[String]) -> Option<String> {
    (!lists.is_empty()).then(|| lists.join(" "))
}

/// Reads the value of a `--headers` flag.
pub(crate) fn parse_headers(word: &str) -> Result<Headers, &'static str> {
    [Headers::Hip, Headers::Builtin]
        .into_iter()
        .find(|headers| headers.to_string() == word)
        .ok_or("write `hip` or `builtin`")
}
