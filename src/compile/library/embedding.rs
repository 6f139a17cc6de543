//! The object that holds the one bundle of a library with relocatable device code.

use std::path::Path;
use std::sync::Arc;

use super::bundle_source::BundleSource;
use super::link_step::{LinkStep, OUTPUT, run_in};
use crate::compile::context::Context;
use crate::compile::job::{RunError, check_host_object};
use crate::compile::recipe::GroupSetup;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::sys::{Command, Digest, fs};

/// Makes the object that holds the bundle for the host objects of a group.
pub(crate) fn embed_bundle(
    context: &Context<'_>,
    setup: &GroupSetup<'_>,
    bundle: &[u8],
    host_objects: &[&[u8]],
) -> Result<Arc<[u8]>> {
    let library = format!("the library `{}`", setup.group.name);
    let source = BundleSource::for_objects(host_objects, setup.host()).map_err(|cause| {
        let compiler = &setup.toolchain.compiler;
        let problem = Problem::new(format!(
            "{library}: cannot register the relocatable device code of {compiler}: {cause}"
        ))
        .with_help("use another compiler or a newer hip-build, or build without `rdc`");
        Error::new(ErrorKind::Toolchain, problem)
    })?;

    let mut arguments = Vec::from_iter(setup.target_flag());
    arguments.extend(&source.flags);
    arguments.extend(["-c", source.file_name, "-o", OUTPUT]);
    let command = setup.toolchain.command(arguments);
    let key = setup
        .toolchain
        .id
        .with(Digest::of_all(&command.args))
        .with(&source.text)
        .with(Digest::of(bundle));
    let step = LinkStep {
        context,
        library: &library,
        target: "host",
        key: Some(key),
        kept_directory: None,
    };
    let (object, _) = step.cached_or_made(
        |directory| compile_in(context, directory, command, &source, bundle),
        |bytes| check_host_object(&library, &bytes).map(|()| bytes),
    )?;
    Ok(object)
}

/// Writes the bundle and the source that includes it into a directory, and compiles that.
fn compile_in(
    context: &Context<'_>,
    directory: &Path,
    command: Command,
    source: &BundleSource,
    bundle: &[u8],
) -> Result<String, RunError> {
    fs::write(&directory.join("bundle"), bundle)?;
    fs::write(&directory.join(source.file_name), source.text.as_bytes())?;
    run_in(context, directory, command)
}
