//! Precompiling clang's wrapper header once for all images.
//!
//! The wrapper is mostly the C++ library, which takes half of all header time and knows nothing of
//! GPUs. The preprocessor is asked what the wrapper is for each image. Where its answers are the
//! same, one image's PCH serves the other, once the predefined macros are set right.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use super::header::{Pch, PchRequest, StoredPch};
use crate::compile::context::Context;
use crate::compile::recipe::Recipe;
use crate::cxx::find_all;
use crate::error::Result;
use crate::sys::{Digest, fs, map_in_parallel};

/// The line marker after the predefined macros and those of the command line.
const END_OF_PREDEFINED: &str = "\n# 1 \"<built-in>\" 2";

/// The wrapper of one recipe.
pub(super) struct Wrapper<'a> {
    request: PchRequest<'a>,
    is_worth_making: bool,
    /// Set once it is settled whether there is a PCH.
    pch: OnceLock<Option<Arc<Pch>>>,
    preprocessed: OnceLock<Option<WrapperText>>,
}

/// A piece of work that waits for no other.
enum Task<'a> {
    Make(&'a Wrapper<'a>),
    Preprocess(&'a Wrapper<'a>),
}

/// The PCH of each wrapper that gets one.
pub(super) fn precompile(
    context: &Context<'_>,
    wrappers: &[Wrapper<'_>],
) -> Result<Vec<Option<Arc<Pch>>>> {
    let workers = context.runner.workers();
    map_in_parallel(workers, wrappers, Wrapper::look_up);

    // Of the missing wrappers whose recipes differ only in their target, the first is made and the
    // others borrow it.
    let mut lenders: Vec<&Wrapper<'_>> = Vec::new();
    let mut loans = Vec::new();
    for wrapper in wrappers
        .iter()
        .filter(|wrapper| wrapper.pch.get().is_none())
    {
        match lenders.iter().find(|lender| lender.could_lend_to(wrapper)) {
            Some(lender) => loans.push((*lender, wrapper)),
            None => lenders.push(wrapper),
        }
    }

    let mut tasks: Vec<_> = lenders.into_iter().map(Task::Make).collect();
    for (lender, borrower) in &loans {
        tasks.extend([Task::Preprocess(lender), Task::Preprocess(borrower)]);
    }
    map_in_parallel(workers, &tasks, Task::run)
        .into_iter()
        .collect::<Result<()>>()?;
    map_in_parallel(workers, &loans, |(lender, borrower)| {
        borrower.borrow_from(lender)
    })
    .into_iter()
    .collect::<Result<()>>()?;
    Ok(wrappers.iter().map(Wrapper::pch).collect())
}

impl Task<'_> {
    fn run(&self) -> Result<()> {
        match self {
            Self::Make(wrapper) => wrapper.settle(wrapper.request.make()?),
            Self::Preprocess(wrapper) => drop(wrapper.preprocessed()),
        }
        Ok(())
    }
}

impl<'a> Wrapper<'a> {
    /// If it is not worth making, it is used only if it is there already.
    pub(super) fn new(
        context: &'a Context<'a>,
        recipe: &'a Recipe<'a>,
        is_worth_making: bool,
    ) -> Self {
        let request = PchRequest {
            context,
            recipe,
            headers: &[],
            parent: None,
        };
        Self {
            request,
            is_worth_making,
            pch: OnceLock::new(),
            preprocessed: OnceLock::new(),
        }
    }

    fn look_up(&self) {
        match self.request.look_up() {
            StoredPch::Ready(pch) => self.settle(Some(pch)),
            StoredPch::Missing if self.is_worth_making => {}
            StoredPch::Missing | StoredPch::Unusable => self.settle(None),
        }
    }

    fn could_lend_to(&self, other: &Wrapper<'_>) -> bool {
        let id = self.request.recipe.id_without_target;
        id.is_some() && id == other.request.recipe.id_without_target
    }

    fn borrow_from(&self, lender: &Wrapper<'_>) -> Result<()> {
        if let (Some(lent), Some(from), Some(to)) =
            (lender.pch(), lender.preprocessed(), self.preprocessed())
            && let Some(directives) = from.directives_to(to)
            && let Some(pch) = self.request.adapt(&lent, &directives)?
        {
            self.settle(Some(pch));
            return Ok(());
        }
        self.settle(self.request.make()?);
        Ok(())
    }

    fn settle(&self, pch: Option<Arc<Pch>>) {
        self.pch.get_or_init(|| pch);
    }

    fn pch(&self) -> Option<Arc<Pch>> {
        self.pch.get()?.clone()
    }

    fn preprocessed(&self) -> Option<&WrapperText> {
        self.preprocessed.get_or_init(|| self.preprocess()).as_ref()
    }

    /// Whatever fails here fails again where it counts.
    fn preprocess(&self) -> Option<WrapperText> {
        let PchRequest {
            context, recipe, ..
        } = self.request;
        let (_, empty_source) = context.local.store.put_file(b"").ok()?;
        let output = context.runner.temporary("hipi");
        let command = recipe.command([
            "-cuid=0",
            "-E",
            "-dD",
            &fs::text(&empty_source),
            "-o",
            &fs::text(output.path()),
        ]);
        if !context.runner.run(&command).ok()?.status.success() {
            return None;
        }
        WrapperText::parse(&std::fs::read(output.path()).ok()?)
    }
}

/// What `-E -dD` gives for an empty source.
struct WrapperText {
    /// The `#define` line of each macro that is defined before the wrapper.
    predefined: BTreeMap<String, String>,
    /// The hash of the wrapper's code and of its own macros.
    body: Digest,
    /// The macros that the wrapper defines or removes.
    changed: BTreeSet<String>,
}

impl WrapperText {
    fn parse(output: &[u8]) -> Option<Self> {
        let (head, body) = output.split_at(*find_all(output, END_OF_PREDEFINED).first()?);
        let mut predefined = BTreeMap::new();
        for line in std::str::from_utf8(head).ok()?.lines() {
            if let Some(rest) = line.strip_prefix("#define ") {
                predefined.insert(macro_name(rest.as_bytes()), line.to_owned());
            } else if let Some(rest) = line.strip_prefix("#undef ") {
                predefined.remove(&macro_name(rest.as_bytes()));
            }
        }
        let mut changed = BTreeSet::new();
        for directive in ["#define ", "#undef "] {
            for offset in find_all(body, directive) {
                changed.insert(macro_name(&body[offset + directive.len()..]));
            }
        }
        (!predefined.is_empty()).then(|| Self {
            predefined,
            body: Digest::of(body),
            changed,
        })
    }

    /// The directives that turn the macros after this wrapper into those after `other`, if nothing
    /// else differs.
    fn directives_to(&self, other: &Self) -> Option<String> {
        if self.body != other.body {
            return None;
        }
        let mut lines = Vec::new();
        let names: BTreeSet<_> = self
            .predefined
            .keys()
            .chain(other.predefined.keys())
            .collect();
        for name in names {
            let wanted = other.predefined.get(name);
            if self.predefined.get(name) == wanted {
                continue;
            }
            if self.changed.contains(name) {
                return None;
            }
            lines.push(format!("#undef {name}"));
            lines.extend(wanted.cloned());
        }
        Some(lines.join("\n") + "\n")
    }
}

fn macro_name(text: &[u8]) -> String {
    let length = text
        .iter()
        .take_while(|byte| !matches!(byte, b' ' | b'(' | b'\r' | b'\n'))
        .count();
    String::from_utf8_lossy(&text[..length]).into_owned()
}

#[cfg(test)]
mod tests {
    use super::WrapperText;

    fn directives(from: [&str; 2], to: [&str; 2]) -> Option<String> {
        let [from, to] = [from, to].map(|[head, body]| {
            WrapperText::parse(
                format!("#define SAME 1\n{head}\n# 1 \"<built-in>\" 2\n{body}\n").as_bytes(),
            )
            .unwrap()
        });
        from.directives_to(&to)
    }

    #[test]
    fn only_the_predefined_macros_may_differ() {
        let of_second = "#define B(x) 2\n#undef A";
        assert_eq!(
            directives(["#define A 1", "int x;"], [of_second, "int x;"]).unwrap(),
            "#undef A\n#undef B\n#define B(x) 2\n"
        );
        assert_eq!(
            directives(["#define A 1", "int x;"], [of_second, "int y;"]),
            None
        );
        assert_eq!(
            directives(["#define A 1", "#undef B"], [of_second, "#undef B"]),
            None
        );
    }
}
