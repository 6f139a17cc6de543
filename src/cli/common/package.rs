//! The flags with which a command names a package and overrides its settings.

use std::path::PathBuf;

use super::gpus;
use crate::config::{Config, FeatureRequest, Given, Origin, Request, Value, entry};

#[derive(Debug, Default, clap::Args)]
pub(crate) struct Package {
    /// The package's Cargo.toml [default: the nearest one]
    #[arg(long, value_name = "PATH")]
    pub(crate) manifest_path: Option<PathBuf>,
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

#[derive(Debug, Default, clap::Args)]
pub(crate) struct Overrides {
    #[command(flatten)]
    package: Package,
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
}

impl Package {
    /// The package with its default features.
    pub(crate) fn at(manifest_path: Option<PathBuf>) -> Self {
        Self {
            manifest_path,
            ..Self::default()
        }
    }

    /// Whether any of these flags is given.
    pub(crate) fn is_given(&self) -> bool {
        self.manifest_path.is_some()
            || !self.features.is_empty()
            || self.all_features
            || self.no_default_features
    }

    /// The request with settings overridden: each a key, its flag, and the flag's value if it is
    /// given.
    pub(crate) fn request_with<const N: usize>(
        &self,
        flags: [(&str, &'static str, Option<String>); N],
    ) -> Request {
        let overrides = flags.into_iter().filter_map(|(key, flag, text)| {
            Some(entry(key, Value::Text(text?), Origin::Flag(flag)))
        });
        Request {
            overrides: overrides.collect(),
            ..self.request()
        }
    }

    pub(crate) fn request(&self) -> Request {
        let names = self
            .features
            .iter()
            .flat_map(|list| list.split([',', ' ']))
            .filter(|name| !name.is_empty());
        let names = names
            .map(|name| Given {
                value: name.to_owned(),
                origin: Origin::Flag("--features"),
            })
            .collect();
        Request {
            reads_metadata: true,
            // Under `cargo xtask`, CARGO_MANIFEST_DIR is the xtask's own directory.
            manifest_path: Some(
                self.manifest_path
                    .clone()
                    .unwrap_or_else(Config::nearest_manifest),
            ),
            features: Some(FeatureRequest {
                names,
                all: self.all_features,
                default: !self.no_default_features,
            }),
            ..Request::default()
        }
    }
}

impl Overrides {
    pub(crate) fn request(&self) -> Request {
        let flags = [
            ("targets", "--targets", gpus::joined(&self.targets)),
            ("collapse", "--collapse", self.collapse.clone()),
            ("wave-size", "--wave-size", self.wave_size.clone()),
            ("min-hip", "--min-hip", self.min_hip.clone()),
        ];
        Request {
            triple: self.host.clone(),
            jobs: self.jobs.map(usize::from),
            ..self.package.request_with(flags)
        }
    }
}
