//! Getting the PCHs for a batch of jobs, and choosing one for each job.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::header::{Pch, PchRequest, StoredPch};
use super::known::{self, KnownHeader};
use super::prefix::Prefix;
use super::tree::{self, MIN_JOBS};
use super::wrapper::{self, Wrapper};
use crate::compile::context::Context;
use crate::compile::job::Job;
use crate::compile::recipe::Recipe;
use crate::config::flags::Shortcut;
use crate::error::Result;
use crate::lists::distinct;
use crate::sys::{Digest, Memo, fs, map_in_parallel};

/// The jobs that share a recipe.
struct Tree<'a> {
    context: &'a Context<'a>,
    /// The recipe of their PCHs.
    recipe: Recipe<'a>,
    /// Cached jobs shape the tree too, so that it stays the same from build to build.
    members: Vec<Member>,
    /// With a slot for every job, to wait for a PCH would only make the build longer.
    has_queue: bool,
    root: Option<Arc<Pch>>,
    branch_points: Vec<Vec<KnownHeader>>,
    at_branch_point: Memo<Vec<KnownHeader>, Result<Option<Arc<Pch>>>>,
}

struct Member {
    /// Its index in the batch.
    job: usize,
    is_pending: bool,
    prefix: Prefix,
}

/// The PCH for each of the `pending` jobs that can get one, by the job's index.
pub(crate) fn prepare<'a>(
    context: &'a Context<'a>,
    jobs: &[Job<'a>],
    pending: &BTreeSet<usize>,
) -> Result<BTreeMap<usize, Arc<Pch>>> {
    let mut trees = trees_of(context, jobs, pending);
    let wrappers: Vec<_> = trees
        .iter()
        .map(|tree| Wrapper::new(context, &tree.recipe, tree.is_worth_making(&[])))
        .collect();
    let roots = wrapper::precompile(context, &wrappers)?;
    for (tree, root) in trees.iter_mut().zip(roots) {
        tree.grow_from(root);
    }

    let mut wanted = Vec::new();
    for tree in &trees {
        let points = tree
            .branch_points
            .iter()
            .filter(|point| tree.count_waiting(point) > 0);
        wanted.extend(points.map(|point| (tree, point)));
    }
    // A PCH waits for its parent, so the short ones of all trees go first.
    wanted.sort_by_key(|(_, point)| point.len());
    map_in_parallel(context.runner.workers(), &wanted, |(tree, point)| {
        tree.longest_pch_for(point)
    });

    let mentions = Memo::default();
    let mut chosen = BTreeMap::new();
    for tree in &trees {
        for member in tree.members.iter().filter(|member| member.is_pending) {
            let longest = tree.longest_pch_for(&member.prefix.headers)?;
            chosen.extend(
                usable_part(longest, &member.prefix, &mentions).map(|pch| (member.job, pch)),
            );
        }
    }
    Ok(chosen)
}

/// The trees in which some job waits.
fn trees_of<'a>(
    context: &'a Context<'a>,
    jobs: &[Job<'a>],
    pending: &BTreeSet<usize>,
) -> Vec<Tree<'a>> {
    let mut trees = BTreeMap::new();
    for job in pending
        .iter()
        .map(|index| &jobs[*index])
        .filter(|job| may_use_pch(context, job))
    {
        trees.entry(job.recipe.id).or_insert_with(|| Tree {
            context,
            recipe: job.recipe.for_pch(),
            members: Vec::new(),
            has_queue: pending.len() > context.runner.workers(),
            root: None,
            branch_points: Vec::new(),
            at_branch_point: Memo::default(),
        });
    }
    // The images of a source begin alike, so its start is read once.
    let prefixes = Memo::<Digest, Prefix>::default();
    for (index, job) in jobs.iter().enumerate() {
        let Some(tree) = trees.get_mut(&job.recipe.id) else {
            continue;
        };
        let key = Digest::of_all([&job.setup.group.name, &fs::text(&job.source.path)]);
        let key = key
            .with(Digest::of_all(&job.recipe.definitions))
            .with(job.recipe.search_path.id);
        let prefix = prefixes.get(&key, || {
            Prefix::of(&job.source.path, &job.recipe, context.tracker)
        });
        tree.members.push(Member {
            job: index,
            is_pending: pending.contains(&index),
            prefix,
        });
    }
    trees.into_values().collect()
}

fn may_use_pch(context: &Context<'_>, job: &Job<'_>) -> bool {
    // The built-in headers are too small to gain, and debug information would name the PCH.
    context.machine.precompiles
        && job.recipe.toolchain.hip.is_some()
        && !job.setup.group.settings.debug
        && job.recipe.flag_against(Shortcut::Pch).is_none()
}

impl Tree<'_> {
    /// Finds the branch points, now that it is known what the wrapper reads.
    fn grow_from(&mut self, root: Option<Arc<Pch>>) {
        let Some(root) = root else { return };
        // A header that the wrapper has read does nothing later, and need not part two sources.
        for header in distinct(
            self.members
                .iter()
                .flat_map(|member| member.prefix.headers.clone()),
        ) {
            if self.has_read(&root, header) {
                for member in &mut self.members {
                    member.prefix.remove(header);
                }
            }
        }
        let prefixes: Vec<_> = self
            .members
            .iter()
            .map(|member| &member.prefix.headers[..])
            .collect();
        self.branch_points = tree::branch_points(&prefixes);
        self.root = Some(root);
    }

    fn has_read(&self, pch: &Pch, header: KnownHeader) -> bool {
        if !known::is_read_whole(header) {
            return false;
        }
        let candidates = self.recipe.search_path.candidates(header, false);
        !candidates.is_empty()
            && candidates
                .iter()
                .all(|path| pch.inputs.has(&self.context.tracker.files.at(path)))
    }

    /// How many pending jobs begin with these headers.
    fn count_waiting(&self, headers: &[KnownHeader]) -> usize {
        self.members
            .iter()
            .filter(|member| member.is_pending && member.prefix.headers.starts_with(headers))
            .count()
    }

    fn is_worth_making(&self, headers: &[KnownHeader]) -> bool {
        self.has_queue && self.count_waiting(headers) >= MIN_JOBS
    }

    /// The longest PCH that can be had for the start of these headers.
    fn longest_pch_for(&self, headers: &[KnownHeader]) -> Result<Option<Arc<Pch>>> {
        let point = tree::longest_start_of(headers, &self.branch_points);
        let Some((_, before_last)) = point.split_last() else {
            return Ok(self.root.clone());
        };
        self.at_branch_point.get(point, || {
            let parent = self.longest_pch_for(before_last)?;
            let request = PchRequest {
                context: self.context,
                recipe: &self.recipe,
                headers: point,
                parent: parent.as_ref(),
            };
            let pch = match request.look_up() {
                StoredPch::Ready(pch) => Some(pch),
                StoredPch::Missing if self.is_worth_making(point) => request.make()?,
                StoredPch::Missing | StoredPch::Unusable => None,
            };
            Ok(pch.or(parent))
        })
    }
}

/// The PCH or its nearest ancestor whose files mention none of the macros that the source has
/// before their headers.
fn usable_part(
    longest: Option<Arc<Pch>>,
    prefix: &Prefix,
    mentions: &Memo<Digest, bool>,
) -> Option<Arc<Pch>> {
    let mut pch = longest?;
    while prefix
        .macros_before(pch.headers.len())
        .any(|name| is_mentioned(name, &pch, mentions))
    {
        pch = pch.parent.clone()?;
    }
    Some(pch)
}

fn is_mentioned(name: &str, pch: &Pch, mentions: &Memo<Digest, bool>) -> bool {
    mentions.get(&pch.inputs.id.with(name), || {
        pch.inputs
            .files
            .iter()
            .any(|file| file.words_with(name).iter().any(|word| word.text == name))
    })
}
