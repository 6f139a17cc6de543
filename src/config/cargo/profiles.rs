//! The Cargo profile of a build, and those that it inherits from.
//!
//! Cargo tells a build script only whether its profile goes back to `dev` or to `release`. The name of
//! a custom one is that of the directory in which the script runs.

use std::path::{Path, PathBuf};

use super::build_script::{is_build_script, of_build_scripts};
use super::manifest::Manifest;
use super::packaging::is_packed;
use crate::config::given::problems::Problems;
use crate::config::given::profile::Profile;
use crate::config::given::request::Request;
use crate::config::given::value::{Given, Item};
use crate::error::Problem;
use crate::suggestion;
use crate::sys::Env;

/// The files of a directory in which a profile can be declared. The first outranks the second.
const DECLARING_FILES: [&str; 2] = [".cargo/config.toml", "Cargo.toml"];

/// The profiles whose tables count in a build.
pub(in crate::config) struct Profiles {
    /// `dev` or `release`, and then each custom profile after the one that it inherits from.
    names: Vec<String>,
    /// The directories at and above which profiles are declared.
    starts: Vec<PathBuf>,
    /// Whether the package has been published, and so has left the declarations of its workspace.
    is_packed: bool,
}

impl Profiles {
    /// Those of the build of the package in `root`.
    pub(in crate::config) fn of_build(
        request: &Request,
        root: &Path,
        env: &Env,
        problems: &mut Problems,
    ) -> Self {
        let scripts = match &request.script {
            Some(script) => script.of_all_scripts.clone(),
            None => of_build_scripts(env),
        };
        let of_cargo = match env.unwatched("PROFILE").as_deref() {
            Some("debug") => Profile::Dev,
            _ => Profile::Release,
        };
        let of_directory = scripts.as_deref().and_then(custom_profile_above);
        let name = request.profile.clone().or(of_directory);
        let mut profiles = Self {
            names: Vec::new(),
            // The workspace that is being built mostly holds its target directory.
            starts: scripts.into_iter().chain([root.to_owned()]).collect(),
            is_packed: is_packed(root),
        };
        let reached = name.and_then(|name| profiles.follow(name));
        let is_told_by_cargo = request.script.is_some() || is_build_script(env);
        if let (None, false, Some(last)) = (reached, is_told_by_cargo, profiles.names.first()) {
            problems.push(undeclared(last));
        }
        let base = reached.filter(|_| !is_told_by_cargo).unwrap_or(of_cargo);
        profiles.names.insert(0, base.name().to_owned());
        profiles
    }

    /// Notes a profile and each custom one that it inherits from. Returns the one that they go back
    /// to, unless a declaration cannot be found.
    fn follow(&mut self, mut name: String) -> Option<Profile> {
        loop {
            if let Some(base) = built_in(&name) {
                return Some(base);
            }
            if self.names.contains(&name) {
                return None;
            }
            let parent = self.parent_of(&name);
            self.names.insert(0, name);
            name = parent?;
        }
    }

    /// The profile that a custom one is declared to inherit from.
    fn parent_of(&self, name: &str) -> Option<String> {
        for directory in self.starts.iter().flat_map(|start| start.ancestors()) {
            for file in DECLARING_FILES {
                if let Ok(document) = Manifest::read(&directory.join(file))
                    && let Some(parent) = document.get(&["profile", name, "inherits"])
                {
                    return Item::as_text(parent).map(str::to_owned);
                }
            }
        }
        None
    }

    /// The position of a profile among those that count, if it is one. A later one outranks an earlier.
    pub(in crate::config) fn rank_of(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|own| own == name)
    }

    /// The name of the profile of the build itself.
    pub(in crate::config) fn own_name(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }

    /// Reports the name of a table that would never count. Most names pass, since a table may be for a
    /// profile that only the package's users declare.
    pub(in crate::config) fn check_name(&self, name: &Given<String>, problems: &mut Problems) {
        let bases = [Profile::Dev, Profile::Release].map(Profile::name);
        let text = name.value.as_str();
        if bases.contains(&text) || self.rank_of(text).is_some() {
            return;
        }
        let cause = format!("unknown profile `{text}`");
        if let Some(base) = built_in(text).or((text == "debug").then_some(Profile::Dev)) {
            let fix = format!("write `{}`, whose settings such a build has", base.name());
            problems.add(&name.origin, &cause, &fix);
        } else if let Some(meant) = suggestion::nearest(&text.to_lowercase(), bases.into_iter())
            && !self.is_packed
            && self.parent_of(text).is_none()
        {
            problems.add(&name.origin, &cause, &format!("did you mean `{meant}`?"));
        }
    }
}

/// The profile whose directory and tables one of Cargo's own profiles has.
fn built_in(name: &str) -> Option<Profile> {
    match name {
        "dev" | "test" => Some(Profile::Dev),
        "release" | "bench" => Some(Profile::Release),
        _ => None,
    }
}

/// The name of the profile that has this directory of build scripts, if it is a custom one.
fn custom_profile_above(scripts: &Path) -> Option<String> {
    let name = scripts.parent()?.file_name()?.to_str()?;
    (name != "debug" && name != "release").then(|| name.to_owned())
}

fn undeclared(name: &str) -> Problem {
    Problem::new(format!(
        "the profile `{name}` does not go back to `dev` or `release`"
    ))
    .with_help(format!(
        "check its name, or give the workspace's manifest a `[profile.{name}]` with `inherits`"
    ))
}
