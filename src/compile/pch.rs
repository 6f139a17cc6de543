//! Precompiled headers: which to make for a batch of jobs, and making them.
//!
//! The prefixes of the sources that share a recipe form a tree. Its root is clang's implicit wrapper header, which
//! precedes every source. A header is precompiled where the tree branches, as a link in a chain from the root.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::diagnostics;
use super::engine::Engine;
use super::inputs::Inputs;
use super::job::Job;
use super::prefix::{Include, Prefix};
use crate::error::Result;
use crate::plan::Recipe;
use crate::sys::{Digest, Memo, fs, map_in_parallel};

/// How many sources must share the first link of a chain, and a later one, for it to pay. The first saves most of a
/// small compile; a later one saves a header or two, and costs a compiler start.
const SHARERS: (usize, usize) = (2, 3);

/// Headers that cost nothing worth a link: the implicit wrapper has read them, or most of what they include.
const CHEAP: &str = "<cfloat> <climits> <cmath> <cstddef> <cstdint> <cstdlib> <float.h> <limits.h> <limits> <math.h> \
     <stddef.h> <stdint.h> <stdlib.h> <type_traits> <utility>";

/// A precompiled header that is ready for use.
#[derive(Debug)]
pub(super) struct Precompiled {
    path: PathBuf,
    digest: Digest,
    pub(super) inputs: Arc<Inputs>,
}

impl Precompiled {
    pub(super) fn args(&self) -> [String; 4] {
        ["-Xclang".into(), "-include-pch".into(), "-Xclang".into(), fs::text(&self.path)]
    }
}

/// A place in the tree where a header is precompiled.
struct Link<'a> {
    recipe: &'a Recipe<'a>,
    includes: &'a [Include],
    parent: Option<usize>,
    /// Whether enough jobs wait for it. If not, it is used only if it is there already.
    is_worth_making: bool,
    made: OnceLock<Result<Option<Arc<Precompiled>>>>,
}

/// The precompiled header for each of the `pending` jobs that gets one.
pub(super) fn prepare(
    engine: &Engine<'_>,
    jobs: &[Job<'_>],
    pending: &BTreeSet<usize>,
) -> Result<BTreeMap<usize, Arc<Precompiled>>> {
    // The built-in headers are too small to gain. Debug information would name the precompiled header.
    let gains = |job: &Job<'_>| {
        let has_debug_info = job.recipe.args.real.iter().any(|arg| arg.starts_with("-g") && arg != "-g0");
        engine.machine.precompiles && job.recipe.toolchain.hip.is_some() && !has_debug_info
    };
    let needed: BTreeSet<_> =
        pending.iter().map(|index| &jobs[*index]).filter(|job| gains(job)).map(|job| job.recipe.id).collect();
    let known = Memo::<(Digest, PathBuf), Arc<Prefix>>::default();
    // Cached jobs shape the tree too, so that it stays the same from build to build.
    let mut by_recipe = BTreeMap::<Digest, Vec<(usize, Arc<Prefix>)>>::new();
    for (index, job) in jobs.iter().enumerate().filter(|(_, job)| needed.contains(&job.recipe.id)) {
        let (files, search) = (&engine.tracker.files, &job.recipe.search_path);
        let prefix = known.get(&(search.id, job.source.path.clone()), || {
            Arc::new(Prefix::of(&files.at(&job.source.path), files, search))
        });
        by_recipe.entry(job.recipe.id).or_default().push((index, prefix));
    }

    // With a slot for every job, waiting for a header would only make the build longer.
    let is_crowded = pending.len() > engine.runner.workers();
    let (mut links, mut users) = (Vec::<Link<'_>>::new(), Vec::new());
    for sources in by_recipe.values() {
        let first = links.len();
        let deepest = |links: &[Link<'_>], includes: &[Include]| {
            (first..links.len()).rfind(|at| includes.starts_with(links[*at].includes))
        };
        for includes in branch_points(sources.iter().map(|source| &source.1.includes[..])) {
            let waiting =
                sources.iter().filter(|it| pending.contains(&it.0) && it.1.includes.starts_with(includes)).count();
            let (recipe, parent) = (&jobs[sources[0].0].recipe, deepest(&links, includes));
            if waiting > 0 {
                links.push(Link {
                    recipe,
                    includes,
                    parent,
                    is_worth_making: is_crowded && waiting >= SHARERS.0,
                    made: OnceLock::new(),
                });
            }
        }
        let waiting = sources.iter().filter(|source| pending.contains(&source.0));
        users.extend(waiting.filter_map(|(index, prefix)| Some((*index, prefix, deepest(&links, &prefix.includes)?))));
    }
    let mut order: Vec<_> = (0..links.len()).collect();
    order.sort_by_key(|at| std::iter::successors(Some(*at), |at| links[*at].parent).count());
    map_in_parallel(engine.runner.workers(), &order, |at| made(engine, &links, *at));

    let mut chosen = BTreeMap::new();
    for (index, prefix, link) in users {
        let mentions = |pch: &Precompiled, (name, own): &(String, String)| {
            let is_in_flags = jobs[index].recipe.user_args.iter().any(|arg| arg.contains(name));
            is_in_flags
                || pch
                    .inputs
                    .files
                    .iter()
                    .any(|it| it.portable != *own && it.names_with(name).iter().any(|it| it.text == *name))
        };
        let pch = made(engine, &links, link)?.filter(|pch| !prefix.guards.iter().any(|guard| mentions(pch, guard)));
        chosen.extend(pch.map(|pch| (index, pch)));
    }
    Ok(chosen)
}

/// The prefixes to precompile, each after those that it starts with.
fn branch_points<'a>(prefixes: impl Iterator<Item = &'a [Include]>) -> Vec<&'a [Include]> {
    let mut sharers = BTreeMap::<&[Include], usize>::new();
    for prefix in prefixes {
        for length in 0..=prefix.len() {
            *sharers.entry(&prefix[..length]).or_default() += 1;
        }
    }
    let is_system = |includes: &[Include]| includes.iter().all(|include| include.is_system);
    let mut points = Vec::<&[Include]>::new();
    for (&prefix, &count) in &sharers {
        let mut longer = sharers.range::<[Include], _>((std::ops::Bound::Excluded(prefix), std::ops::Bound::Unbounded));
        // System headers end a link of their own before the first project header: see `make`.
        let goes_on = longer.next().is_some_and(|(next, &all)| {
            next.starts_with(prefix) && all == count && is_system(next) == is_system(prefix)
        });
        let pays = match points.iter().rfind(|point| prefix.starts_with(point)) {
            None => count >= SHARERS.0,
            Some(parent) => {
                let mut added = prefix[parent.len()..]
                    .iter()
                    .filter(|it| !CHEAP.split_whitespace().any(|cheap| cheap == it.operand));
                added.next().is_some() && count >= if parent.is_empty() { SHARERS.0 } else { SHARERS.1 }
            }
        };
        if pays && !goes_on {
            points.push(prefix);
        }
    }
    points
}

/// The header of a link, or else that of its nearest ancestor that has one.
fn made(engine: &Engine<'_>, links: &[Link<'_>], at: usize) -> Result<Option<Arc<Precompiled>>> {
    let link = &links[at];
    let compute = || {
        let parent = link.parent.map(|parent| made(engine, links, parent)).transpose()?.flatten();
        Ok(make(engine, link, parent.as_deref())?.map(Arc::new).or(parent))
    };
    link.made.get_or_init(compute).clone()
}

fn make(engine: &Engine<'_>, link: &Link<'_>, parent: Option<&Precompiled>) -> Result<Option<Precompiled>> {
    let (recipe, store) = (link.recipe, engine.local.store);
    let includes = link.includes.iter().fold(String::new(), |text, it| text + "#include " + &it.operand + "\n");
    let is_launched = engine.machine.launcher.is_some();
    // A precompiled header holds absolute paths, so its key does too.
    let key = recipe.id.with(Digest::of_all(&recipe.args.real)).with(&includes).with([u8::from(is_launched)]);
    let key = key.with(Digest::of_all(parent.map(|parent| parent.digest)));
    // The first file is the precompiled header. Clang wants those that it was made from to be there too.
    let open = |files: &[Digest], inputs| {
        let paths = files.iter().map(|digest| store.get_file(*digest)).collect::<Option<Vec<_>>>()?;
        Some(Precompiled { path: paths.into_iter().next()?, digest: files[0], inputs })
    };
    if let Ok(hit) = engine.local.get(key, &recipe.search_path, &engine.tracker) {
        let files: Vec<_> = hit.fields.iter().filter_map(|field| Digest::from_bytes(field)).collect();
        let pch = open(&files, hit.inputs);
        if pch.is_some() || files.is_empty() {
            return Ok(pch);
        }
    }
    if !link.is_worth_making {
        return Ok(None);
    }

    let mut files = Vec::new();
    let mut keep = |content: &[u8]| {
        let (digest, path) = store.put_file(content).ok()?;
        files.insert(0, digest);
        Some(fs::text(&path))
    };
    let Some(mut header) = keep(includes.as_bytes()) else { return Ok(None) };
    if is_launched {
        // A launcher preprocesses each source, for which clang includes this header in place of the precompiled one.
        // That would cost as much as the compile, so it then gets the macros alone, with the guards among them.
        let macros = engine.produce(recipe, &["-E".into(), "-dM".into(), "-w".into(), header], None)?.ok();
        let macros = macros.and_then(|it| keep(&[b"#pragma clang system_header\n", &it.bytes[..]].concat()));
        let either =
            macros.map(|path| format!("#if __INCLUDE_LEVEL__\n#include \"{path}\"\n#else\n{includes}#endif\n"));
        let Some(either) = either.and_then(|text| keep(text.as_bytes())) else { return Ok(None) };
        header = either;
    }
    let mut args = vec!["-cuid=0", "-S", "-emit-llvm", "-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp"];
    // Instantiating templates early halves a compile. A project's template may mean something else by the end of a
    // source, so that is done for system headers only.
    if link.includes.iter().all(|include| include.is_system) {
        args.extend(["-Xclang", "-fpch-instantiate-templates"]);
    }
    let args: Vec<_> = args.into_iter().map(String::from).chain([header]).collect();
    let Ok(product) = engine.produce(recipe, &args, parent)? else { return Ok(None) };
    // A warning would be seen once, here, and not where a plain compile has it. That is remembered as no file at all.
    if !diagnostics::is_silent(&product.stderr) {
        files.clear();
    } else if keep(&product.bytes).is_none() {
        return Ok(None);
    }
    let fields: Vec<&[u8]> = files.iter().map(AsRef::as_ref).collect();
    engine.keep(engine.local.put(key, &product.inputs, &fields, &engine.tracker));
    Ok(open(&files, product.inputs))
}
