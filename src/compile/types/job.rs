//! The job that describes one pass over a source, and the reading of its result.

use crate::bindings::{self, Interface, Wanted};
use crate::compile::context::Context;
use crate::compile::job::{Hint, Job, Pass, errors, separate_fatal};
use crate::compile::recipe::{GroupSetup, for_frontend};
use crate::compile::run::{AUDIT_ADVICE, compile_plainly};
use crate::config::Source;
use crate::cxx::tokens;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::plan::Image;
use crate::sys::{Digest, fs};

/// The smallest of the device libraries. Naming one keeps the compiler from loading all others, which
/// would add a third to the job. `-nogpulib` would too, but no precompiled header goes with that.
const SMALL_DEVICE_LIBRARY: &str = "hip.bc";

/// With these, the errors about all names can be read, and a large table can be spelled out.
const PROBE_FLAGS: [&str; 3] = [
    "-ferror-limit=0",
    "-fno-color-diagnostics",
    "-fconstexpr-steps=100000000",
];

/// Whether a pass sees a source as device code or as host code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Device,
    Host,
}

/// One view of a source: as the code of an image, or as host code with that image's macros.
#[derive(Clone, Copy, Debug)]
pub(super) struct View<'a> {
    pub(super) side: Side,
    pub(super) image: &'a Image,
}

impl View<'_> {
    /// The view as messages name it.
    pub(super) fn shown(self) -> String {
        match self.side {
            Side::Device => self.image.target.to_string(),
            Side::Host => format!("the host code for {}", self.image.target),
        }
    }
}

/// What is wanted of any compile of a group, to which the caller adds.
pub(super) fn nothing_wanted<'a>(setup: &'a GroupSetup<'a>) -> Wanted<'a> {
    Wanted {
        kernels: false,
        functions: false,
        exports: &[],
        settings: &setup.spec.settings,
        has_signed_char: Some(setup.host().has_signed_char()),
    }
}

/// The job that writes a source's IR with debug information, and with the values of `exports`.
pub(super) fn types_job<'a>(
    context: &Context<'_>,
    setup: &'a GroupSetup<'a>,
    source: &'a Source,
    view: View<'_>,
    exports: &[String],
) -> Result<Job<'a>> {
    let mut arguments = ["-S", "-emit-llvm", "-w"].map(String::from).to_vec();
    // The front end is asked directly, since that overrides any `-g` among the user's flags.
    arguments.extend(for_frontend([
        "-debug-info-kind=standalone",
        // This gives an instance of a template the same name whether or not it is complete.
        "-debug-forward-template-params",
        "-disable-llvm-passes",
        "-disable-llvm-verifier",
    ]));
    let (recipe, image) = if view.side == Side::Host {
        (setup.host_recipe(source, &view.image.macros), None)
    } else {
        if let Some(hip) = &setup.toolchain.hip
            && (hip.device_libraries.directory.join(SMALL_DEVICE_LIBRARY)).is_file()
        {
            arguments.push(format!("--hip-device-lib={SMALL_DEVICE_LIBRARY}"));
        }
        let recipe = setup.device_recipe(source, view.image);
        (recipe, Some(view.image.clone()))
    };

    let asked = Digest::of_all(&arguments);
    let mut job = Job::new(setup, source, Pass::Types(image), recipe, arguments);
    job.key = job.key.with(asked);
    job.is_for_comparison = true;
    if !exports.is_empty() {
        // The probe takes the source's place as the last argument, and the source comes before it.
        let probe = bindings::export_probe(exports);
        let digest = Digest::of(probe.as_bytes());
        // It must not lie in a store, which another build may trim while this one runs.
        let path = context.runner.scratch().join(format!("{digest}.hip"));
        fs::write_if_changed(&path, probe.as_bytes())?;
        let position = job.arguments.len() - 1;
        job.arguments.insert(position, "-include".into());
        job.arguments.extend(PROBE_FLAGS.map(String::from));
        job.arguments.push(fs::text(&path));
        job.key = job.key.with(digest);
    }
    Ok(job)
}

/// The interface in the IR that such a job wrote.
pub(super) fn interface_in(job: &Job<'_>, ir: &[u8], wanted: Wanted<'_>) -> Result<Interface> {
    bindings::read_interface(&tokens::text_of(ir), wanted)
        .map_err(|error| error.about(&job.shown_source()))
}

/// In an audit, fails unless a plain compile gives the same interface as the job has given.
pub(super) fn audit_interface(
    context: &Context<'_>,
    job: &Job<'_>,
    interface: &Interface,
    wanted: Wanted<'_>,
) -> Result<()> {
    if !context.machine.audits {
        return Ok(());
    }
    let plain = separate_fatal(compile_plainly(context, job))?
        .map_err(|failure| errors::of_job(job, &failure, Hint::NONE))?;
    if interface_in(job, &plain.bytes, wanted)? != *interface {
        let message = format!("the audit failed: {job} differs from a plain compile");
        let problem = Problem::new(message).with_help(AUDIT_ADVICE);
        return Err(Error::new(ErrorKind::Check, problem));
    }
    Ok(())
}
