//! The bindings of a package as one file, for `cargo hip-build bindings`. Nothing is published.

use super::assemble::generate_standalone;
use super::prepared::PreparedBuild;
use super::warnings;
use crate::compile::{self, Goal, Observer};
use crate::config::{Config, GroupConfig, Origin, Request, Value, entry};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::distinct;
use crate::sys::Env;

/// The text of the file, and the warnings.
pub(crate) fn standalone_bindings(
    request: &Request,
    env: &Env,
    observer: Observer<'_>,
) -> Result<(String, Vec<String>)> {
    let mut request = request.clone();
    let config = Config::resolve(&request, env)?;
    // A package that uses only this file has no reason to set `bindings`.
    if !config.groups.iter().any(GroupConfig::has_bindings) {
        let origin = Origin::Place("`cargo hip-build bindings`".into());
        let on = entry("bindings", Value::Bool(true), origin);
        request.overrides.push(on);
    }
    let build = PreparedBuild::open(&request, env, Goal::Build)?;
    let left_out = build.config.groups.iter().filter_map(left_out);
    let left_out: Vec<_> = left_out.collect();
    let mut wanted = build.config.groups.iter().filter(|it| it.needs_types());
    if wanted.all(|group| group.stub.is_some()) {
        Error::if_any(ErrorKind::Config, left_out.clone())?;
    }

    let context = build.context(observer);
    let setups = build.group_setups();
    let mut units = build.units(&setups);
    units.retain(|unit| unit.setup.group.needs_types());
    let device_code = compile::build_device_code(&context, &units, Goal::Build)?;
    let (text, of_bindings) = generate_standalone(&context, &build.config.groups, &device_code)?;
    build.output.trim();

    let mut all_warnings = warnings::of_plan(&build, &device_code);
    all_warnings.extend(left_out.iter().map(Problem::to_string));
    all_warnings.extend(of_bindings);
    Ok((text, distinct(all_warnings)))
}

/// The problem of a group that would have bindings, if it were not a stub.
fn left_out(group: &GroupConfig) -> Option<Problem> {
    let stub = group.stub.as_ref().filter(|_| group.needs_types())?;
    let cause = format!("the group `{}` has no bindings, since {stub}", group.name);
    Some(Problem::new(cause).with_help("it needs its features, and a toolchain for AMD's GPUs"))
}
