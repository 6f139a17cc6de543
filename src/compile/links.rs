//! Which headers to precompile for a batch of jobs.
//!
//! The prefixes of the sources that share a recipe form a tree. Its root is clang's implicit wrapper header, which
//! precedes every source. A header is precompiled where the tree branches, as a link in a chain from the root.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use super::engine::Engine;
use super::job::Job;
use super::pch::{Kept, Precompiled, Wanted};
use super::prefix::{Include, Prefix};
use super::wrapper::{self, Need};
use crate::error::Result;
use crate::plan::Recipe;
use crate::sys::{Digest, Memo, map_in_parallel};

/// How many sources must share the root or a link next to it, and a later link, for it to pay. The first save most of
/// a small compile; a later one saves a header or two, and costs a compiler start.
const SHARERS: (usize, usize) = (2, 3);

/// Headers that cost nothing worth a link: the implicit wrapper has read them, or most of what they include.
const CHEAP: &str = "<cfloat> <climits> <cmath> <cstddef> <cstdint> <cstdlib> <float.h> <limits.h> <limits> <math.h> \
     <stddef.h> <stdint.h> <stdlib.h> <type_traits> <utility>";

/// The jobs that share a recipe. Cached ones shape the tree too, so that it stays the same from build to build.
struct Tree<'a> {
    recipe: &'a Recipe<'a>,
    /// The number of each job, and how its source begins.
    sources: Vec<(usize, Prefix)>,
}

/// A place in a tree where a header is precompiled.
struct Link<'a> {
    recipe: &'a Recipe<'a>,
    includes: &'a [Include],
    parent: Option<usize>,
    /// Whether enough jobs wait for it. If not, it is used only if it is there already.
    is_worth_making: bool,
    made: OnceLock<Result<Option<Arc<Precompiled>>>>,
}

/// The precompiled headers for each of the `pending` jobs that can get one.
pub(super) fn prepare<'a>(
    engine: &Engine<'_>,
    jobs: &'a [Job<'a>],
    pending: &BTreeSet<usize>,
) -> Result<BTreeMap<usize, Choice>> {
    let mut trees = trees(engine, jobs, pending);
    // With a slot for every job, waiting for a header would only make the build longer.
    let is_worth = |waiting: usize| pending.len() > engine.runner.workers() && waiting >= SHARERS.0;

    // Roots come first: a standard header that the wrapper has read does nothing later, and need not part two sources.
    let need = |tree: &Tree<'a>| Need { recipe: tree.recipe, is_worth_making: is_worth(tree.waiting(&[], pending)) };
    let roots = wrapper::precompile(engine, &trees.iter().map(need).collect::<Vec<_>>())?;
    for (tree, root) in trees.iter_mut().zip(&roots) {
        let read: BTreeSet<_> = root.iter().flat_map(|root| &root.inputs.files).map(|file| &file.portable).collect();
        for (_, prefix) in &mut tree.sources {
            prefix.includes.retain(|include| !(include.is_standard && read.contains(&include.portable)));
        }
    }

    let (mut links, mut users) = (Vec::<Link<'_>>::new(), Vec::new());
    for (tree, root) in trees.iter().zip(roots) {
        let (first, recipe) = (links.len(), tree.recipe);
        let deepest = |links: &[Link<'_>], includes: &[Include]| {
            (first..links.len()).rfind(|at| includes.starts_with(links[*at].includes))
        };
        links.push(Link {
            recipe,
            includes: &[],
            parent: None,
            is_worth_making: false,
            made: Ok(root.map(Arc::new)).into(),
        });
        for includes in tree.branch_points() {
            let (waiting, parent) = (tree.waiting(includes, pending), deepest(&links, includes));
            if waiting > 0 {
                links.push(Link {
                    recipe,
                    includes,
                    parent,
                    is_worth_making: is_worth(waiting),
                    made: OnceLock::new(),
                });
            }
        }
        let waiting = tree.sources.iter().filter(|source| pending.contains(&source.0));
        users.extend(waiting.map(|(index, prefix)| (*index, prefix, deepest(&links, &prefix.includes))));
    }
    let chain = |link: Option<usize>| std::iter::successors(link, |at| links[*at].parent);
    let mut order: Vec<_> = (0..links.len()).collect();
    order.sort_by_key(|at| chain(Some(*at)).count());
    map_in_parallel(engine.runner.workers(), &order, |at| made(engine, &links, *at));
    engine.runner.check_alive()?;

    let choice = |(index, prefix, link): (usize, &Prefix, _)| {
        let candidates = chain(link).filter_map(|at| Some((links[at].includes, made(engine, &links, at).ok()??)));
        let fits = |(includes, pch): &(&[Include], Arc<Precompiled>)| {
            includes.is_empty() || prefix.can_follow(&pch.inputs, &jobs[index].recipe)
        };
        let mut fitting = candidates.filter(fits).peekable();
        let best = fitting.peek().map(|(_, pch)| Arc::clone(pch));
        let of_system = fitting.find(|(includes, _)| includes.iter().all(|include| include.is_system));
        (index, Choice { best, of_system: of_system.map(|(_, pch)| pch) })
    };
    Ok(users.into_iter().map(choice).collect())
}

/// The precompiled headers that a job can use.
pub(super) struct Choice {
    best: Option<Arc<Precompiled>>,
    /// The best of those without the project's headers.
    of_system: Option<Arc<Precompiled>>,
}

impl Choice {
    /// A project header that made one source warn is likely to make all, and each would be compiled twice.
    pub(super) fn get(&self) -> Option<&Precompiled> {
        self.best.as_deref().filter(|pch| !pch.has_warned.load(Ordering::Relaxed)).or(self.of_system.as_deref())
    }
}

/// The trees in which some job waits.
fn trees<'a>(engine: &Engine<'_>, jobs: &'a [Job<'a>], pending: &BTreeSet<usize>) -> Vec<Tree<'a>> {
    // The built-in headers are too small to gain. Debug information would name the precompiled header.
    let gains = |recipe: &&Recipe<'_>| {
        let has_debug_info = recipe.args.real.iter().any(|arg| arg.starts_with("-g") && arg != "-g0");
        engine.machine.precompiles && recipe.toolchain.hip.is_some() && !has_debug_info
    };
    let recipes = pending.iter().map(|index| &jobs[*index].recipe).filter(gains);
    let mut trees: BTreeMap<_, _> = recipes.map(|recipe| (recipe.id, Tree { recipe, sources: Vec::new() })).collect();
    let (known, files) = (Memo::<(Digest, PathBuf), Prefix>::default(), &engine.tracker.files);
    for (index, Job { recipe, source, .. }) in jobs.iter().enumerate() {
        if let Some(tree) = trees.get_mut(&recipe.id) {
            let read = || Prefix::of(&files.at(&source.path), files, &recipe.search_path);
            tree.sources.push((index, known.get(&(recipe.search_path.id, source.path.clone()), read)));
        }
    }
    trees.into_values().collect()
}

impl Tree<'_> {
    /// How many of the `pending` jobs begin with these headers.
    fn waiting(&self, includes: &[Include], pending: &BTreeSet<usize>) -> usize {
        self.sources
            .iter()
            .filter(|(index, prefix)| pending.contains(index) && prefix.includes.starts_with(includes))
            .count()
    }

    /// The prefixes to precompile after the root, each after those that it starts with.
    fn branch_points(&self) -> Vec<&[Include]> {
        let mut sharers = BTreeMap::<&[Include], usize>::new();
        for (_, Prefix { includes, .. }) in &self.sources {
            for length in 1..=includes.len() {
                *sharers.entry(&includes[..length]).or_default() += 1;
            }
        }
        let is_known = |includes: &[Include]| includes.iter().all(Include::is_known);
        let (mut points, mut sorted) = (Vec::<&[Include]>::new(), sharers.into_iter().peekable());
        while let Some((prefix, count)) = sorted.next() {
            // Known headers end a link of their own before the first other one: see `Wanted::make`.
            let goes_on = sorted.peek().is_some_and(|&(next, all)| {
                next.starts_with(prefix) && all == count && is_known(next) == is_known(prefix)
            });
            let start = points.iter().rfind(|point| prefix.starts_with(point)).map_or(0, |parent| parent.len());
            let pays = count >= if start == 0 { SHARERS.0 } else { SHARERS.1 };
            if pays && !goes_on && !prefix[start..].iter().all(is_cheap) {
                points.push(prefix);
            }
        }
        points
    }
}

fn is_cheap(include: &Include) -> bool {
    include.is_system && CHEAP.split_whitespace().any(|cheap| cheap == include.operand)
}

/// The header of a link, or else that of its nearest ancestor that has one.
fn made(engine: &Engine<'_>, links: &[Link<'_>], at: usize) -> Result<Option<Arc<Precompiled>>> {
    let link = &links[at];
    let compute = || {
        let parent = link.parent.map(|parent| made(engine, links, parent)).transpose()?.flatten();
        let wanted = Wanted { engine, recipe: link.recipe, headers: link.includes, parent: parent.as_deref() };
        let pch = match wanted.kept() {
            Kept::Ready(pch) => Some(pch),
            Kept::Unknown if link.is_worth_making => wanted.make()?,
            _ => None,
        };
        Ok(pch.map(Arc::new).or(parent))
    };
    link.made.get_or_init(compute).clone()
}
