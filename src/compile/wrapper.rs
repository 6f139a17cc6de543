//! Precompiling clang's implicit wrapper header once for all images.
//!
//! The wrapper is mostly the C++ library, which is half of all header time and knows nothing of GPUs. Two images'
//! compiles of it differ only in predefined macros. If its files mention none of those, it is the same for both,
//! and one image's precompiled form serves the other once those macros are set right.

use std::collections::BTreeMap;

use super::engine::Engine;
use super::pch::{Kept, Precompiled, Wanted};
use crate::error::Result;
use crate::plan::Recipe;
use crate::sys::{fs, map_in_parallel};

/// A recipe that needs the wrapper.
pub(super) struct Need<'a> {
    pub(super) recipe: &'a Recipe<'a>,
    pub(super) is_worth_making: bool,
}

/// A recipe's predefined macros: the whole `#define` line by each name.
type Macros = BTreeMap<String, String>;

/// The precompiled wrapper for each need that gets one.
pub(super) fn precompile(engine: &Engine<'_>, needs: &[Need<'_>]) -> Result<Vec<Option<Precompiled>>> {
    let wanted = |at: usize| Wanted { engine, recipe: needs[at].recipe, headers: &[], parent: None };
    let numbers: Vec<_> = (0..needs.len()).collect();
    let kept = map_in_parallel(engine.runner.workers(), &numbers, |at| wanted(*at).kept());
    let is_missing = |at: &usize| matches!(kept[*at], Kept::Unknown) && needs[*at].is_worth_making;
    let missing: Vec<_> = numbers.iter().copied().filter(is_missing).collect();
    let mut made: Vec<_> =
        kept.into_iter().map(|kept| if let Kept::Ready(pch) = kept { Some(pch) } else { None }).collect();

    // The first of each kin is precompiled while the macros of all are asked for.
    let first_of_kin =
        |at: usize| missing.iter().copied().find(|it| needs[*it].recipe.is_akin_to(needs[at].recipe)).unwrap_or(at);
    let (firsts, others): (Vec<_>, Vec<_>) = missing.iter().copied().partition(|at| first_of_kin(*at) == *at);
    let asked =
        missing.iter().copied().filter(|at| others.iter().any(|other| other == at || first_of_kin(*other) == *at));
    let tasks: Vec<_> = firsts.iter().map(|at| (*at, true)).chain(asked.map(|at| (at, false))).collect();
    let run = |&(at, is_made): &(usize, bool)| {
        Ok(if is_made { (wanted(at).make()?, None) } else { (None, macros_of(engine, needs[at].recipe)?) })
    };
    let mut macros = BTreeMap::new();
    for ((at, _), result) in tasks.iter().zip(map_in_parallel(engine.runner.workers(), &tasks, run)) {
        let result: Result<_> = result;
        let (pch, defined) = result?;
        made[*at] = pch.or(made[*at].take());
        macros.extend(defined.map(|defined| (*at, defined)));
    }

    let borrow = |at: &usize| {
        let first = first_of_kin(*at);
        let directives = |pch| directives(pch, macros.get(&first)?, macros.get(at)?);
        let adapted =
            made[first].as_ref().and_then(|pch| Some(wanted(*at).adapt(pch, &directives(pch)?))).transpose()?;
        adapted.flatten().map_or_else(|| wanted(*at).make(), |pch| Ok(Some(pch)))
    };
    let borrowed = map_in_parallel(engine.runner.workers(), &others, borrow);
    for (at, pch) in others.into_iter().zip(borrowed) {
        made[at] = pch?;
    }
    Ok(made)
}

fn macros_of(engine: &Engine<'_>, recipe: &Recipe<'_>) -> Result<Option<Macros>> {
    let empty = engine.runner.temporary("hip");
    fs::write(empty.path(), b"")?;
    let said = engine.runner.run(&recipe.command(["-nogpuinc", "-E", "-dM", &fs::text(empty.path())]))?;
    let entry =
        |line: &str| Some((line.strip_prefix("#define ")?.split([' ', '(']).next()?.to_owned(), line.to_owned()));
    Ok(said.stdout.lines().map(entry).collect::<Option<Macros>>().filter(|it| said.status.success() && !it.is_empty()))
}

/// The directives that turn the macros `from` into `to`, unless the precompiled files could tell the two apart.
fn directives(pch: &Precompiled, from: &Macros, to: &Macros) -> Option<String> {
    let differing = from
        .keys()
        .chain(to.keys().filter(|name| !from.contains_key(*name)))
        .filter(|name| from.get(*name) != to.get(*name));
    let differing: Vec<_> = differing.collect();
    let is_telling = |file: &super::files::File| {
        // What `__has_builtin` says of the GPU's builtins is no macro, and may differ too.
        let asks = file.names_with("__has_builtin");
        let is_asked = |name: &super::files::Name| asks.iter().any(|it| it.line == name.line);
        // Every piece of a chip's name counts, since pieces can be pasted.
        ["gfx", "GFX"].iter().any(|part| !file.names_with(part).is_empty())
            || (!asks.is_empty() && file.names_with("__builtin_amdgcn").iter().any(is_asked))
            || differing
                .iter()
                .filter(|name| !name.to_lowercase().contains("gfx"))
                .any(|name| file.names_with(name).iter().any(|it| it.text == **name))
    };
    // A macro that stands for a differing one would carry it in.
    let is_carried = |name: &&String| {
        to.iter().any(|(other, line)| {
            other != *name && line.split_at(8 + other.len()).1.contains(name.as_str()) && !differing.contains(&other)
        })
    };
    if pch.inputs.files.iter().any(|file| is_telling(file)) || differing.iter().any(is_carried) {
        return None;
    }
    Some(differing.iter().fold(String::new(), |text, name| {
        text + "#undef " + name + "\n" + to.get(*name).map_or("", String::as_str) + "\n"
    }))
}
