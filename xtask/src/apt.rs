//! The system's packages on Debian and Ubuntu.

use std::process::Command;

use crate::{Result, process};

/// Whether this system's packages come from apt.
pub(crate) fn is_present() -> bool {
    which::which("apt-get").is_ok() && which::which("dpkg-query").is_ok()
}

/// Whether `package` is installed and configured.
pub(crate) fn is_installed(package: &str) -> bool {
    let status = process::read(Command::new("dpkg-query").args([
        "--show",
        "--showformat=${db:Status-Status}",
        package,
    ]));
    status.is_ok_and(|status| status.starts_with("installed"))
}

/// The version of `package` that apt would install under `options`, if it has one.
pub(crate) fn candidate(package: &str, options: &[String]) -> Option<String> {
    let policy = process::read(
        Command::new("apt-cache")
            .env("LC_ALL", "C")
            .args(options)
            .args(["policy", package]),
    );
    parse_candidate(&policy.ok()?, package).map(str::to_owned)
}

/// apt takes an unknown name as a pattern, so the answer may be about other packages.
fn parse_candidate<'a>(policy: &'a str, package: &str) -> Option<&'a str> {
    let mut lines = policy
        .lines()
        .skip_while(|line| line.strip_suffix(':') != Some(package));
    lines
        .find_map(|line| line.trim().strip_prefix("Candidate: "))
        .filter(|version| *version != "(none)")
}

/// Refreshes the package lists. One unreachable source is no reason to stop, so a failure is only
/// reported.
pub(crate) fn update() -> Result {
    if let Err(error) = process::run(apt_get_as_root()?.arg("update")) {
        eprintln!("warning: {error}; going on with the lists that apt has");
    }
    Ok(())
}

/// Says what it will install, then installs it.
pub(crate) fn install(packages: &[&str]) -> Result {
    eprintln!("Installing with apt-get: {}", packages.join(" "));
    process::read(
        apt_get_as_root()?
            .args(["install", "--yes", "--no-install-recommends"])
            .args(packages),
    )?;
    Ok(())
}

fn apt_get_as_root() -> Result<Command> {
    let mut command = if process::read(Command::new("id").arg("-u"))?.trim() == "0" {
        Command::new("env")
    } else {
        let mut sudo = Command::new(
            which::which("sudo").map_err(|_| "apt-get needs root, and there is no sudo")?,
        );
        sudo.arg("env");
        sudo
    };
    command.args([
        "DEBIAN_FRONTEND=noninteractive",
        "apt-get",
        "-qq",
        "-oDPkg::Lock::Timeout=120",
    ]);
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
