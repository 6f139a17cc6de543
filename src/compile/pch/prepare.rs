//! Getting the PCHs for a batch of jobs, and choosing one for each job.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use super::asking::{Questions, file_to_ask_about};
use super::continuation::Question;
use super::header::{Pch, PchRequest, StoredPch};
use super::names::NamesInFiles;
use super::prefix::{OpenFile, PlainPrefix, Prefix};
use super::tree::{self, PchDemand};
use super::wrapper::{self, Wrapper};
use crate::compile::context::Context;
use crate::compile::job::{Job, JobId, JobList};
use crate::compile::recipe::Recipe;
use crate::compile::shortcut_policy::Shortcuts;
use crate::compile::shortcut_policy::precompilable_headers::KnownHeader;
use crate::error::Result;
use crate::lists::distinct;
use crate::sys::{Digest, Memo, fs};

/// The PCHs of the jobs that share a recipe. See [`tree`] for its shape.
struct PchTree<'a> {
    context: &'a Context<'a>,
    /// The recipe that makes the PCHs.
    recipe: Recipe<'a>,
    /// Cached jobs are here too and shape the tree, so that it stays the same from build to build.
    jobs: Vec<TreeJob>,
    /// Whether the batch has more jobs to run than job slots.
    jobs_must_wait: bool,
    /// The PCH of clang's wrapper. Without it there is no other.
    root: Option<Arc<Pch>>,
    branch_points: Vec<Vec<KnownHeader>>,
    /// For each branch point, its own PCH or else that of its nearest ancestor.
    pch_at: Memo<Vec<KnownHeader>, Result<Option<Arc<Pch>>>>,
}

/// A job, and the headers with which its source begins.
struct TreeJob {
    id: JobId,
    /// Whether it missed the cache, and so has to run.
    is_pending: bool,
    /// What its plain lines show. A PCH may hold any start of this.
    prefix: Prefix,
    open_files: Vec<OpenFile>,
    /// What the preprocessor has shown. A PCH may hold only the whole of this.
    longer: Option<Prefix>,
}

impl TreeJob {
    /// The longest prefix that it is known to have.
    fn longest(&self) -> &Prefix {
        self.longer.as_ref().unwrap_or(&self.prefix)
    }
}

/// The PCH of a job.
pub(crate) struct ChosenPch {
    pub(crate) pch: Arc<Pch>,
    /// The file and the line from which on its source's headers cannot be precompiled.
    pub(super) end: Option<(PathBuf, usize)>,
}

/// Finds or makes the PCHs for the `pending` jobs, and returns the one for each job that gets any.
pub(crate) fn prepare<'a>(
    context: &'a Context<'a>,
    jobs: &JobList<'a>,
    pending: &BTreeSet<JobId>,
) -> Result<HashMap<JobId, ChosenPch>> {
    let mut trees = trees_of(context, jobs, pending);
    add_roots(context, &mut trees)?;
    let names = NamesInFiles::default();
    continue_prefixes(context, jobs, &mut trees, &names)?;
    for tree in &mut trees {
        tree.find_branch_points();
    }
    make_branch_points(context, &trees)?;

    let mut chosen = HashMap::new();
    for tree in &trees {
        for job in tree.jobs.iter().filter(|job| job.is_pending) {
            if let Some(pch) = tree.pch_for(job, &names)? {
                let end = job.longest().end.clone();
                chosen.insert(job.id, ChosenPch { pch, end });
            }
        }
    }
    Ok(chosen)
}

/// One tree for each recipe that has a pending job and allows PCHs.
fn trees_of<'a>(
    context: &'a Context<'a>,
    jobs: &JobList<'a>,
    pending: &BTreeSet<JobId>,
) -> Vec<PchTree<'a>> {
    let mut trees = BTreeMap::new();
    for &id in pending {
        let job = &jobs[id];
        if Shortcuts::of(job).pch().is_err() {
            continue;
        }
        trees.entry(job.recipe.id).or_insert_with(|| PchTree {
            context,
            recipe: job.recipe.without_user_files(),
            jobs: Vec::new(),
            jobs_must_wait: pending.len() > context.runner.workers(),
            root: None,
            branch_points: Vec::new(),
            pch_at: Memo::default(),
        });
    }

    // The images of a source mostly begin alike, so its start is read once for all of them.
    let prefixes = Memo::<Digest, PlainPrefix>::default();
    for id in jobs.ids() {
        let job = &jobs[id];
        let Some(tree) = trees.get_mut(&job.recipe.id) else {
            continue;
        };
        let plain = prefixes.get(&key_of_prefix(job), || {
            PlainPrefix::of(job, context.tracker)
        });
        tree.jobs.push(TreeJob {
            id,
            is_pending: pending.contains(&id),
            prefix: plain.prefix,
            open_files: plain.open_files,
            longer: None,
        });
    }
    trees.into_values().collect()
}

/// The hash of all that the prefix of a job depends on.
fn key_of_prefix(job: &Job<'_>) -> Digest {
    let source = Digest::of_all([&job.setup.group.name, &fs::text(&job.source.path)]);
    source
        .with(Digest::of_all(&job.recipe.definitions))
        .with(job.recipe.search_path.id)
}

/// Gives each tree the PCH of clang's wrapper.
fn add_roots(context: &Context<'_>, trees: &mut [PchTree<'_>]) -> Result<()> {
    let mut wrappers = Vec::new();
    for tree in trees.iter() {
        wrappers.push(Wrapper::new(
            tree.context,
            &tree.recipe,
            tree.demand().is_worth_making(&[]),
        ));
    }
    let roots = wrapper::precompile(context, &wrappers)?;
    for (tree, root) in trees.iter_mut().zip(roots) {
        tree.root = root;
    }
    Ok(())
}

/// Has the preprocessor follow the prefixes that may go on after their plain lines.
fn continue_prefixes(
    context: &Context<'_>,
    jobs: &JobList<'_>,
    trees: &mut [PchTree<'_>],
    names: &NamesInFiles,
) -> Result<()> {
    let mut questions = Questions::default();
    // The file that each job's question is about, and the key of that question.
    let mut asked = HashMap::new();
    let files = Memo::<Digest, Option<&OpenFile>>::default();
    for tree in trees.iter() {
        let Some(root) = &tree.root else {
            continue;
        };
        for of_tree in &tree.jobs {
            let job = &jobs[of_tree.id];
            let Some(file) = files.get(&key_of_prefix(job), || {
                let (plain, open_files) = (&of_tree.prefix, &of_tree.open_files);
                file_to_ask_about(context, job, root, plain, open_files)
            }) else {
                continue;
            };
            let question = Question {
                context,
                job,
                recipe: &tree.recipe,
                root,
                file,
            };
            let key = questions.add(question, of_tree.is_pending);
            asked.insert(of_tree.id, (file.clone(), key));
        }
    }

    let answers = questions.answer(context)?;
    for tree in trees {
        for job in &mut tree.jobs {
            if let Some((file, key)) = asked.get(&job.id)
                && let Some(answer) = answers.get(key)
            {
                job.longer = answer.prefix_after(file, &tree.recipe, names);
                job.prefix.end = answer.end.clone().or(job.prefix.end.take());
            }
        }
    }
    Ok(())
}

/// Finds or makes, on all job slots, the PCH at each branch point that a pending job starts with.
fn make_branch_points(context: &Context<'_>, trees: &[PchTree<'_>]) -> Result<()> {
    let mut wanted = Vec::new();
    for tree in trees {
        let demand = tree.demand();
        for point in &tree.branch_points {
            if demand.jobs_starting_with(point) > 0 {
                wanted.push((tree, point));
            }
        }
    }
    // A PCH waits for its parent, so the short ones of all trees go first.
    wanted.sort_by_key(|(_, point)| point.len());
    context.try_in_parallel(&wanted, |(tree, point)| tree.longest_pch_for(point))?;
    Ok(())
}

impl PchTree<'_> {
    /// The jobs that have to run.
    fn demand(&self) -> PchDemand<'_> {
        let pending = self.jobs.iter().filter(|job| job.is_pending);
        PchDemand {
            prefixes: pending.map(|job| &job.longest().headers[..]).collect(),
            jobs_must_wait: self.jobs_must_wait,
        }
    }

    /// Finds the branch points, which depend on what the wrapper reads.
    fn find_branch_points(&mut self) {
        let Some(root) = &self.root else {
            return;
        };
        // A header that the wrapper has read does nothing later, so sources that differ only in it
        // can share a PCH.
        let all_headers = distinct(self.jobs.iter().flat_map(|job| job.prefix.headers.clone()));
        for header in all_headers {
            if root.makes_redundant(self.context, &self.recipe, header) {
                for job in &mut self.jobs {
                    job.prefix.remove(header);
                }
            }
        }
        let jobs = self.jobs.iter();
        let prefixes: Vec<_> = jobs.map(|job| &job.longest().headers[..]).collect();
        self.branch_points = tree::branch_points(&prefixes);
    }

    /// The longest PCH that is safe for a job.
    fn pch_for(&self, job: &TreeJob, names: &NamesInFiles) -> Result<Option<Arc<Pch>>> {
        if let Some(longer) = &job.longer
            && let Some(pch) = self.longest_pch_for(&longer.headers)?
            && pch.headers == longer.headers
        {
            return Ok(Some(pch));
        }
        let longest = self.longest_pch_for(&job.prefix.headers)?;
        Ok(longest.and_then(|pch| usable_ancestor(pch, &job.prefix, names)))
    }

    /// The longest PCH that can be had for the start of these headers. It is made if that is worth
    /// it.
    fn longest_pch_for(&self, headers: &[KnownHeader]) -> Result<Option<Arc<Pch>>> {
        let point = tree::longest_start_of(headers, &self.branch_points);
        let Some((_, before_last)) = point.split_last() else {
            return Ok(self.root.clone());
        };
        self.pch_at.get(point, || {
            let parent = self.longest_pch_for(before_last)?;
            let own = self.find_or_make(point, parent.as_ref())?;
            Ok(own.or(parent))
        })
    }

    /// The PCH of exactly these headers, from an earlier build or made now.
    fn find_or_make(
        &self,
        headers: &[KnownHeader],
        parent: Option<&Arc<Pch>>,
    ) -> Result<Option<Arc<Pch>>> {
        let request = PchRequest {
            context: self.context,
            recipe: &self.recipe,
            headers,
            parent,
        };
        match request.look_up() {
            StoredPch::Ready(pch) => Ok(Some(pch)),
            StoredPch::Missing if self.demand().is_worth_making(headers) => request.make(),
            StoredPch::Missing | StoredPch::Unusable => Ok(None),
        }
    }
}

/// The PCH itself or its nearest ancestor that is safe for a source with this prefix.
///
/// A PCH was made without the source's early macros, so none of its files may have the name of one.
fn usable_ancestor(longest: Arc<Pch>, prefix: &Prefix, names: &NamesInFiles) -> Option<Arc<Pch>> {
    let mut pch = longest;
    while prefix
        .macros_before(pch.headers.len())
        .any(|name| names.has(&pch.inputs, name))
    {
        pch = pch.parent.clone()?;
    }
    Some(pch)
}
