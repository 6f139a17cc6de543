//! Scripts that stand in for a compiler, and running the command under another program.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::project::{Project, Run};
use super::toolchains::Toolchain;

/// Runs its arguments on a machine that has no HIP installation.
pub(crate) const WITHOUT_HIP: [&str; 6] = [
    "unshare",
    "-rm",
    "/bin/sh",
    "-c",
    r#"set -e
    for path in /usr/include/hip /opt/rocm* $(command -v hipcc); do
        if [ -d "$path" ]; then mount -t tmpfs none "$path"; elif [ -e "$path" ]; then mount --bind /dev/null "$path"; fi
    done
    exec "$@""#,
    "sh",
];

/// Writes a shell script. A child does it: a file that this process has had open for writing may be
/// busy when run.
pub(crate) fn script(path: &Path, body: &str) -> PathBuf {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let write = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#;
    super::run(
        Command::new("/bin/sh")
            .args(["-c", write])
            .arg(path)
            .arg(body),
    );
    path.to_owned()
}

/// Names a compiler that runs `before` and then the toolchain's, `$real`. `$top` is the directory
/// above the package.
pub(crate) fn wrap_compiler(project: &mut Project, toolchain: &Toolchain, before: &str) {
    let (real, top) = (toolchain.compiler.display(), project.beside(""));
    let body = format!(
        "real='{real}' top='{}'\n{before}\nexec \"$real\" \"$@\"",
        top.display()
    );
    let compiler = script(&project.beside("wrapper/clang"), &body);
    project.set("HIPBUILD_COMPILER", compiler);
}

/// Names a compiler that writes down the arguments of each of its runs, for [`logged_runs`].
pub(crate) fn log_runs(project: &mut Project, toolchain: &Toolchain) {
    wrap_compiler(project, toolchain, r#"echo "$*" >> "$top/runs""#);
}

/// The runs of that compiler so far, one on each line.
pub(crate) fn logged_runs(project: &Project) -> String {
    std::fs::read_to_string(project.beside("runs")).unwrap()
}

/// Runs a project's command as the last arguments of `outer`.
pub(crate) fn run_under(outer: &[&str], inner: &Command) -> Run {
    let mut command = Command::new(outer[0]);
    command
        .args(&outer[1..])
        .arg(inner.get_program())
        .args(inner.get_args());
    command.env_clear().envs(
        inner
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    Run::of(command.current_dir(inner.get_current_dir().unwrap()))
}

/// Runs a project's command so that file permissions bind it, even as root.
pub(crate) fn run_unprivileged(inner: &Command) -> Run {
    let is_root = super::run(Command::new("id").arg("-u")).trim() == "0";
    run_under(
        if is_root {
            &["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
        } else {
            &["env"]
        },
        inner,
    )
}

/// Many containers forbid mounts, so a test that needs one is skipped there.
pub(crate) fn right_to_mount(project: &Project) -> Option<()> {
    let mounted = Command::new("unshare")
        .args(["-rm", "mount", "-t", "tmpfs", "none"])
        .arg(project.path(""))
        .output();
    if mounted.is_ok_and(|it| it.status.success()) {
        Some(())
    } else {
        super::toolchains::missing("right to mount")
    }
}
