//! What a source's interface gains after its images have been merged: its variables, and what it
//! defines only for GPUs that are not built.
//!
//! Neither may cost the source the bindings of the kernels that are built. So where one would clash
//! with anything, it is left out.

use std::collections::{BTreeMap, BTreeSet};

use super::interface::{Interface, Kernel, Variable};
use super::merge::ImageInterface;
use super::read::constant_name;
use super::types::Definitions;
use crate::bundle::SAME_ARGUMENTS_HELP;
use crate::error::Problem;

impl Interface {
    /// Adds the kernels and the variables that it lacks, from the interface for a GPU that is not built.
    /// Returns a problem for each kernel that is left out.
    ///
    /// If the package lists that GPU, a variable must suit it too, as it would in a build for all.
    pub(crate) fn add_from_other_gpu(
        &mut self,
        other: &ImageInterface,
        is_authors: bool,
    ) -> Vec<Problem> {
        let ImageInterface { target, interface } = other;
        self.skipped.extend(interface.skipped.clone());
        let mut taken = self.names_beside_types();
        let cxx_names = self.kernels.values().map(|kernel| kernel.cxx_name.clone());
        let cxx_names: BTreeSet<_> = cxx_names.collect();

        let mut problems = Vec::new();
        for (symbol, kernel) in &interface.kernels {
            if self.kernels.contains_key(symbol) {
                continue;
            }
            // With other types of parameters, the same kernel has another symbol.
            if cxx_names.contains(&kernel.cxx_name)
                || !self.take_in(kernel, &interface.definitions, &mut taken)
            {
                problems.push(left_out(kernel, target));
                continue;
            }
            self.kernels.insert(symbol.clone(), kernel.clone());
            self.of_other_gpus.insert(symbol.clone(), target.clone());
        }
        for (symbol, variable) in &interface.variables {
            if !self.variables.contains_key(symbol) {
                self.of_other_gpus.insert(symbol.clone(), target.clone());
            } else if !is_authors {
                continue;
            }
            self.add_variable(symbol, variable);
        }
        problems
    }

    /// Adds those of another interface's constants that it lacks, unless their types clash.
    pub(crate) fn add_constants(&mut self, other: &Self) {
        let taken = self.names_beside_types();
        for (name, constant) in &other.constants {
            let types = &other.definitions;
            if !self.has_constant(name)
                && self.add_types(types, &types.used_by(&constant.ty), &taken)
            {
                self.constants.insert(name.clone(), constant.clone());
            }
        }
    }

    /// Adds the types that a kernel uses, and its own name to the `taken` ones, unless any clashes.
    fn take_in(&mut self, kernel: &Kernel, of: &Definitions, taken: &mut BTreeSet<String>) -> bool {
        let name = Some(&kernel.rust_name).filter(|_| kernel.sets.is_empty());
        if name
            .is_some_and(|name| taken.contains(name) || self.definitions.by_name.contains_key(name))
        {
            return false;
        }
        let of_parameters = kernel.parameters.iter().map(|parameter| &parameter.ty);
        let numbers = kernel.template_arguments.iter().flat_map(|it| &it.number);
        let types = of_parameters.chain(numbers.map(|(ty, _)| ty));
        let used = types.flat_map(|ty| of.used_by(ty)).collect();
        if !self.add_types(of, &used, taken) {
            return false;
        }
        taken.extend(name.cloned());
        true
    }

    /// Adds the definitions that have these names, unless one of them clashes.
    fn add_types(
        &mut self,
        of: &Definitions,
        names: &BTreeSet<&str>,
        taken: &BTreeSet<String>,
    ) -> bool {
        !names.iter().any(|name| taken.contains(*name))
            && self.definitions.add_all(of, names).is_ok()
    }

    /// The Rust names of its constants, and of the structs of its kernels.
    fn names_beside_types(&self) -> BTreeSet<String> {
        let with_struct = self
            .kernels
            .values()
            .filter(|kernel| kernel.sets.is_empty());
        let of_kernels = with_struct.map(|kernel| kernel.rust_name.clone());
        let of_constants = self.constants.keys().map(|name| constant_name(name));
        of_kernels.chain(of_constants).collect()
    }

    /// Adds a variable as one image has it.
    pub(super) fn add_variable(&mut self, symbol: &str, variable: &Variable) {
        let Some(known) = self.variables.get_mut(symbol) else {
            self.variables.insert(symbol.to_owned(), variable.clone());
            return;
        };
        let names = variable.definitions.by_name.keys().map(String::as_str);
        let is_same = known.ty == variable.ty
            && (known.definitions)
                .add_all(&variable.definitions, &names.collect())
                .is_ok();
        if !is_same {
            known.obstacle = Some("its type differs between images".into());
        }
    }

    /// Gives the interface the types of its variables, and drops each variable that can have no
    /// binding. Returns a warning for each of those.
    pub(crate) fn settle_variables(&mut self) -> Vec<Problem> {
        let taken = self.names_beside_types();
        let mut counts = BTreeMap::<String, usize>::new();
        for variable in self.variables.values() {
            *counts.entry(variable.rust_name.clone()).or_default() += 1;
        }

        let mut warnings = Vec::new();
        for (symbol, variable) in std::mem::take(&mut self.variables) {
            let (name, types) = (&variable.rust_name, &variable.definitions);
            let reason = if let Some(obstacle) = &variable.obstacle {
                obstacle.clone()
            } else if counts[name] > 1 {
                format!("another variable would be `{name}` in Rust too")
            } else if !self.add_types(types, &types.used_by(&variable.ty), &taken) {
                "a type that it uses would get a name that something else has in Rust".into()
            } else {
                self.variables.insert(symbol, variable);
                continue;
            };
            let message = format!(
                "the variable `{}` gets no binding, since {reason}",
                variable.cxx_name
            );
            let help = "change that, or make the variable `static` if Rust has no use for it";
            warnings.push(Problem::new(message).with_help(help));
        }
        warnings
    }
}

fn left_out(kernel: &Kernel, gpu: &str) -> Problem {
    let message = format!(
        "the kernel `{}` as {gpu} has it gets no binding, since its name or one of its types means \
         something else for another GPU",
        kernel.cxx_name
    );
    Problem::new(message).with_help(SAME_ARGUMENTS_HELP)
}
