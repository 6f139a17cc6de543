//! A list of flags, parsed once.

use std::path::{Path, PathBuf};

use super::argument_files::{Expander, Syntax};
use super::flag::{Flag, GivenBy};
use super::kind::FlagKind;
use crate::config::given::problems::Problems;
use crate::config::given::value::{Given, Origin};
use crate::path_text::PathText;
use crate::sys::fs;

/// The flags from one place.
#[derive(Clone, Debug, Default)]
pub(crate) struct UserFlags {
    pub(crate) flags: Vec<Flag>,
    /// The response files and configuration files that they were read from.
    pub(crate) files: Vec<PathBuf>,
}

impl UserFlags {
    /// Expands the response files, whose names start at `root`, and classifies every flag.
    pub(crate) fn parse(
        arguments: Vec<Given<String>>,
        given_by: GivenBy,
        root: &Path,
        problems: &mut Problems,
    ) -> Self {
        let mut expander = Expander::new(Syntax::Response, problems);
        for argument in arguments {
            expander.add(argument, root);
        }
        Self {
            flags: classify(expander.arguments, given_by),
            files: expander.files,
        }
    }

    /// The flags in the compiler's configuration files, and in the files that those include.
    pub(crate) fn of_configuration(files: &[PathBuf], problems: &mut Problems) -> Self {
        let mut expander = Expander::new(Syntax::Configuration, problems);
        for file in files {
            let place = format!("the compiler's configuration file {}", file.native());
            let argument = Given {
                value: format!("@{}", fs::text(file)),
                origin: Origin::Place(place),
            };
            expander.add(argument, Path::new(""));
        }
        let mut flags = classify(expander.arguments, GivenBy::Configuration);
        for flag in &mut flags {
            // The compiler does not report a configuration file that another one names with
            // `--config`, so we do not know what is in it.
            if flag.arguments[0].starts_with("--config") {
                flag.kind = FlagKind::Unknown;
            }
        }
        Self {
            flags,
            files: expander.files,
        }
    }

    /// Reports each flag that would make an image differ from its plan, or that a library cannot be
    /// built with.
    pub(crate) fn check(&self, is_library: bool, problems: &mut Problems) {
        for flag in self.flags.iter().chain(&self.forwarded()) {
            // In `CXXFLAGS` these two kinds are meant for other code, and get a warning.
            if flag.given_by == GivenBy::Cxxflags
                && matches!(flag.kind, FlagKind::ChoosesTarget | FlagKind::LinkTime)
            {
                continue;
            }
            if let Some(fix) = flag.refusal() {
                let cause = format!("the flag `{flag}` is not allowed");
                problems.add(&flag.origin, &cause, fix);
            } else if is_library && flag.kind == FlagKind::LinkTime {
                let cause = format!(
                    "a library cannot be built with `{flag}`, since rustc links it and clang does \
                     not"
                );
                let fix = "remove it; `rdc = true` optimises device code across sources";
                problems.add(&flag.origin, &cause, fix);
            }
        }
    }

    /// The flags that `-Xclang` and its like pass to the front end.
    fn forwarded(&self) -> Vec<Flag> {
        let mut arguments = Vec::new();
        for flag in &self.flags {
            if flag.kind != FlagKind::Forwards {
                continue;
            }
            for value in &flag.values {
                arguments.push(Given {
                    value: value.clone(),
                    origin: flag.origin.clone(),
                });
            }
        }
        classify(arguments, GivenBy::User)
    }
}

/// Groups the arguments into flags, each with its value and its kind.
pub(crate) fn classify(arguments: Vec<Given<String>>, given_by: GivenBy) -> Vec<Flag> {
    let mut flags = Vec::new();
    let mut rest = arguments.into_iter();
    while let Some(first) = rest.next() {
        flags.push(Flag::read(first, &mut rest, given_by));
    }
    flags
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::flags::kind::Shortcut;

    fn parsed(text: &str, given_by: GivenBy) -> UserFlags {
        let arguments = text.split(' ').map(|word| Given {
            value: word.to_owned(),
            origin: Origin::Variable("FLAGS".into()),
        });
        UserFlags::parse(
            arguments.collect(),
            given_by,
            Path::new(""),
            &mut Problems::default(),
        )
    }

    fn is_refused(text: &str) -> bool {
        let mut problems = Problems::default();
        parsed(text, GivenBy::User).check(true, &mut problems);
        problems.count() > 0
    }

    #[test]
    fn the_flags_of_real_projects_keep_every_shortcut() {
        let text = "-O3 -ffast-math -fno-finite-math-only -munsafe-fp-atomics -mno-cumode -mllvm \
                    -amdgpu-early-inline-all -Wall -Wno-unused-result -Werror -D A -DB=1 -UC -I \
                    inc -isystem /x -std=c++20 -fPIC -fno-gpu-rdc -fgpu-flush-denormals-to-zero \
                    --gpu-max-threads-per-block=1024 -Xarch_host -mavx2 -include a.h \
                    -Rpass-analysis=kernel-resource-usage \
                    -Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3 --rocm-path=/opt/rocm";
        for flag in parsed(text, GivenBy::User).flags {
            for shortcut in Shortcut::ALL {
                assert!(flag.kind.allows(shortcut), "{flag}");
            }
        }
    }

    #[test]
    fn a_flag_that_only_starts_like_a_known_one_allows_no_shortcut() {
        for text in [
            "-include-pch",
            "-I-",
            "-I =below-sysroot",
            "-isystem-after",
            "-Wp,-MD,deps",
            "-Wa,-I.",
            "-ObjC++",
            "-gen-reproducer",
            "-ffast-mathematics",
            "--includes",
            "-Xclang -DA",
            "-Xarch_device -Iinc",
            "extra.bc",
        ] {
            let flags = parsed(text, GivenBy::User).flags;
            assert_eq!(flags.len(), 1, "{text}");
            for shortcut in Shortcut::ALL {
                assert!(!flags[0].kind.allows(shortcut), "{text}");
            }
        }
    }

    #[test]
    fn our_macros_are_refused_in_every_spelling() {
        for spelling in [
            "-D@=32",
            "-D @",
            "-U@",
            "--define-macro=@=32",
            "--define-macro @=32",
            "--undefine-macro=@",
            "-Wp,-DA,-D@=32",
            "-Wp,-D,@=32",
            "-Xclang -D@=32",
            "-Xclang -D -Xclang @=32",
            "-Xpreprocessor -D@=32",
            "-Xarch_gfx90a -D@=32",
        ] {
            assert!(
                is_refused(&spelling.replace('@', "HIPBUILD_WAVE_SIZE")),
                "{spelling}"
            );
            assert!(
                !is_refused(&spelling.replace('@', "MY_WAVE_SIZE")),
                "{spelling}"
            );
        }
    }

    #[test]
    fn the_value_of_a_flag_is_not_taken_for_a_flag() {
        assert!(!is_refused("-I -o -mllvm -E"));
        assert!(is_refused("-O2 -I"));
        assert!(is_refused(
            "-Xclang -target-feature -Xclang +wavefrontsize64"
        ));
    }

    #[test]
    fn cxxflags_reach_the_device_unless_they_are_known_to_change_only_code() {
        let text = "-O2 -DNDEBUG -g -fshort-enums -fstack-protector -march=haswell -ffast-math \
                    -fnovel -flto";
        let flags = parsed(text, GivenBy::Cxxflags).flags;
        let for_device: Vec<_> = flags
            .iter()
            .filter(|flag| flag.reaches_device())
            .map(ToString::to_string)
            .collect();
        assert_eq!(
            for_device,
            ["-DNDEBUG", "-fshort-enums", "-march=haswell", "-fnovel"]
        );
    }
}
