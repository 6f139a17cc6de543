//! The system's packages on Debian and Ubuntu.

use std::process::Command;

use crate::{Result, process};

/// Whether this system's packages come from apt.
pub(crate) fn is_present() -> bool {
    which::which("apt-get").is_ok() && which::which("dpkg-query").is_ok()
}

/// Whether `package` is installed and configured.
pub(crate) fn is_installed(package: &str) -> bool {
    let mut query = Command::new("dpkg-query");
    query.args(["--show", "--showformat=${db:Status-Status}", package]);
    process::read(&mut query).is_ok_and(|status| status.starts_with("installed"))
}

/// Whether the system's own package lists offer `package`.
pub(crate) fn is_available(package: &str) -> bool {
    candidate(package, &[]).is_some()
}

/// The version of `package` that apt would install when it is given `options`, if there is one.
pub(crate) fn candidate(package: &str, options: &[String]) -> Option<String> {
    let mut query = Command::new("apt-cache");
    query.env("LC_ALL", "C");
    query.args(options).args(["policy", package]);
    let policy = process::read(&mut query).ok()?;
    parse_candidate(&policy, package).map(str::to_owned)
}

/// Reads the candidate version of `package` from the output of `apt-cache policy`.
///
/// apt takes an unknown name as a pattern, so the output may be about other packages.
fn parse_candidate<'a>(policy: &'a str, package: &str) -> Option<&'a str> {
    let mut lines_from_heading = policy
        .lines()
        .skip_while(|line| line.strip_suffix(':') != Some(package));
    let version = lines_from_heading.find_map(|line| line.trim().strip_prefix("Candidate: "))?;
    if version == "(none)" {
        return None;
    }
    Some(version)
}

/// Refreshes the package lists. One unreachable source is no reason to stop, so a failure of
/// `apt-get update` is only reported.
pub(crate) fn update() -> Result {
    if let Err(error) = process::run(apt_get_as_root()?.arg("update")) {
        eprintln!("warning: {error}; going on with the lists that apt has");
    }
    Ok(())
}

/// Says what it will install, then installs it.
pub(crate) fn install(packages: &[&str]) -> Result {
    eprintln!("Installing with apt-get: {}", packages.join(" "));
    let mut command = apt_get_as_root()?;
    command.args(["install", "--yes", "--no-install-recommends"]);
    process::read(command.args(packages))?;
    Ok(())
}

/// An `apt-get` command that asks no questions. It goes through `sudo` unless we are root.
fn apt_get_as_root() -> Result<Command> {
    let user_id = process::read(Command::new("id").arg("-u"))?;
    let mut command = if user_id.trim() == "0" {
        Command::new("env")
    } else {
        let Ok(sudo) = which::which("sudo") else {
            return Err("apt-get needs root, and there is no sudo".into());
        };
        let mut command = Command::new(sudo);
        command.arg("env");
        command
    };
    // `env` sets this variable, since `sudo` would not pass it on.
    command.arg("DEBIAN_FRONTEND=noninteractive");
    command.args(["apt-get", "-qq", "-oDPkg::Lock::Timeout=120"]);
    Ok(command)
}

#[cfg(test)]
mod tests {
    use super::parse_candidate;

    #[test]
    fn only_the_named_package_has_a_candidate() {
        let policy =
            "lld-19:\n  Installed: (none)\n  Candidate: 1:19.1.7-3\nlld-9:\n  Candidate: (none)\n";
        assert_eq!(parse_candidate(policy, "lld-19"), Some("1:19.1.7-3"));
        assert_eq!(parse_candidate(policy, "lld-9"), None);
        assert_eq!(parse_candidate(policy, "lld-1"), None);
    }
}
