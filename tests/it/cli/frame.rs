//! What all commands share: help, colour, exit statuses and streams.

use expect_test::expect_file;

use super::{Outcome, command, hip_build};
use crate::support::repository;

#[test]
fn help_of_every_command() {
    let mut text = hip_build(repository(), "--help").stdout;
    let listed = text
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names: Vec<_> = listed
        .filter_map(|line| line.split_whitespace().next())
        .map(str::to_owned)
        .collect();
    for name in names.iter().filter(|name| *name != "help") {
        text.push_str("\n---\n");
        text.push_str(&hip_build(repository(), &format!("{name} --help")).stdout);
    }
    expect_file!["help.txt"].assert_eq(&text);
}

#[test]
fn the_subcommand_word_is_optional() {
    let plain = hip_build(repository(), "targets gfx90a");
    assert_eq!(plain.status, 0);
    assert_eq!(
        hip_build(repository(), "hip-build targets gfx90a").transcript(),
        plain.transcript()
    );
    assert!(
        hip_build(repository(), "hip-build --version")
            .stdout
            .contains(env!("CARGO_PKG_VERSION"))
    );
}

#[test]
fn bad_usage_is_status_2() {
    for line in [
        "",
        "hip-build",
        "inspekt",
        "inspect",
        "targets --color=blue",
        "verify a --targets gfx90a --min-hip x",
    ] {
        let outcome = hip_build(repository(), line);
        assert!(
            outcome.status == 2 && outcome.stdout.is_empty() && !outcome.stderr.is_empty(),
            "{line}: {outcome:?}"
        );
    }
}

#[test]
fn colour_follows_the_flag_then_cargos_variable() {
    let is_coloured = |line: &str, variables: &[(&str, &str)]| {
        let outcome = Outcome::of(
            command(repository())
                .args(line.split(' '))
                .envs(variables.iter().copied()),
        );
        outcome.transcript().contains('\x1b')
    };
    assert!(!is_coloured("targets", &[]));
    assert!(is_coloured("targets --color always", &[("NO_COLOR", "1")]));
    assert!(is_coloured("--color=always --help", &[]));
    assert!(is_coloured(
        "targets sm_80",
        &[("CARGO_TERM_COLOR", "always")]
    ));
    assert!(!is_coloured(
        "targets --color never",
        &[("CARGO_TERM_COLOR", "always")]
    ));
    assert!(is_coloured("targets", &[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(
        "targets",
        &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]
    ));
    assert!(!is_coloured("targets --json --color always", &[]));
}

#[test]
fn a_closed_pipe_changes_no_status() {
    let program = env!("CARGO_BIN_EXE_cargo-hip-build");
    for (words, status) in [
        (&["targets"][..], 0),
        (&["--help"], 0),
        (&["verify", "--json", "--targets=gfx906", program], 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let outcome = Outcome::of(
            command(repository())
                .args(words)
                .stderr(writer.try_clone().unwrap())
                .stdout(writer),
        );
        assert_eq!(outcome.status, status, "{words:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_that_cannot_be_written_is_a_failure() {
    let full = std::fs::File::options()
        .write(true)
        .open("/dev/full")
        .unwrap();
    let outcome = Outcome::of(command(repository()).arg("targets").stdout(full));
    assert!(
        outcome.status == 1 && outcome.stderr.contains("cannot write to standard output"),
        "{outcome:?}"
    );
}
