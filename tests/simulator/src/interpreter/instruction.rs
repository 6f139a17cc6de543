//! An instruction, read from the text that LLVM's disassembler gives for it.

use super::number::{Type, U32};
use super::operand::{Operand, Part, parse_integer};
use crate::Result;

/// The error for an instruction that has no meaning here. The caller adds its text.
pub(super) const NOT_MODELLED: &str = "this instruction is not modelled";

/// How the instructions start that concern only timing and caches, which the model does not have.
const WITHOUT_EFFECT: [&str; 18] = [
    "s_nop",
    "v_nop",
    "s_wait",
    "s_delay_alu",
    "s_clause",
    "s_sleep",
    "s_setprio",
    "s_barrier_signal",
    "s_set_inst_prefetch_distance",
    "s_inst_prefetch",
    "s_dcache_",
    "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)",
    "buffer_gl0_inv",
    "buffer_gl1_inv",
    "buffer_inv",
    "buffer_wb",
    "global_inv",
    "global_wb",
];

/// Modifiers that concern only caches, or that repeat what the operands show.
const IGNORED_MODIFIERS: [&str; 9] = [
    "glc", "slc", "dlc", "sc0", "sc1", "nt", "th", "scope", "offen",
];

pub(super) struct Instruction {
    pub(super) text: String,
    pub(super) size: u64,
    pub(super) action: Action,
}

pub(super) enum Action {
    Nothing,
    Barrier,
    End,
    /// There are two in a dual instruction, and otherwise one.
    Operations(Vec<Operation>),
}

/// The part of a GPU that runs an operation, by the first word of its name.
#[derive(Clone, Copy)]
pub(super) enum Unit {
    Scalar,
    Vector,
    Lds,
    Memory(Segment),
}

/// How a memory operation forms its address.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Segment {
    Global,
    Flat,
    Scratch,
    Buffer,
}

/// `v_cvt_f32_u32_e32 v0, v1` has the verb `cvt`, the result type `f32` and the source type `u32`.
pub(super) struct Operation {
    pub(super) unit: Unit,
    pub(super) verb: String,
    /// Both types are the same if the name has only one, and `u32` if it has none.
    pub(super) result_type: Type,
    pub(super) source_type: Type,
    /// Whether the name has a type. The memory operations of gfx9 and gfx10 have none.
    pub(super) has_type: bool,
    pub(super) operands: Vec<Operand>,
    pub(super) modifiers: Modifiers,
}

#[derive(Default)]
pub(super) struct Modifiers {
    pub(super) offset: i128,
    /// The offsets of an LDS operation with two addresses.
    pub(super) offsets: [i128; 2],
    /// Whether an integer result saturates.
    pub(super) clamp: bool,
    /// Whether the rest of a register becomes 0 when a part of it is written.
    pub(super) pads_result: bool,
    /// For each half of a packed result, which half of each source it reads, if that is stated.
    pub(super) half_selections: [Option<Vec<bool>>; 2],
    /// For each half of a packed result, which sources it negates.
    pub(super) half_negations: [Option<Vec<bool>>; 2],
}

impl Instruction {
    pub(super) fn parse(text: &str, size: u64) -> Result<Self> {
        let action = if WITHOUT_EFFECT.iter().any(|start| text.starts_with(start)) {
            Action::Nothing
        } else if text.starts_with("s_barrier") {
            Action::Barrier
        } else if text.starts_with("s_endpgm") {
            Action::End
        } else {
            let operations = text.split(" :: ").map(Operation::parse);
            Action::Operations(operations.collect::<Result<_>>()?)
        };
        Ok(Self {
            text: text.to_owned(),
            size,
            action,
        })
    }
}

impl Operation {
    /// Reads a name, then operands between commas, and then modifiers between spaces.
    fn parse(text: &str) -> Result<Self> {
        let operand_count = text.matches(", ").count() + 1;
        let mut words = text.split(' ').map(|word| word.trim_end_matches(','));
        let mut operation = Self::from_name(words.next().unwrap_or_default())?;
        for word in words.by_ref().take(operand_count) {
            operation.operands.push(Operand::parse(word)?);
        }
        for word in words {
            operation.add_modifier(word)?;
        }
        Ok(operation)
    }

    fn from_name(name: &str) -> Result<Self> {
        let mut words: Vec<&str> = name.split('_').collect();
        let unit = match words.remove(0) {
            "s" => Unit::Scalar,
            "v" => Unit::Vector,
            "ds" => Unit::Lds,
            "global" => Unit::Memory(Segment::Global),
            "flat" => Unit::Memory(Segment::Flat),
            "scratch" => Unit::Memory(Segment::Scratch),
            "buffer" => Unit::Memory(Segment::Buffer),
            _ => return Err(NOT_MODELLED.into()),
        };
        // These words name an encoding, and change no meaning.
        words.retain(|word| !["e32", "e64", "sdwa", "dual"].contains(word));
        // In the names of LDS operations, the half of the register comes after the type.
        let half = match words.iter().position(|word| *word == "d16") {
            Some(start) if matches!(unit, Unit::Lds) => words.split_off(start),
            _ => Vec::new(),
        };
        let source_type = pop_type(&mut words);
        let result_type = pop_type(&mut words).or(source_type);
        words.extend(half);
        Ok(Self {
            unit,
            verb: words.join("_"),
            result_type: result_type.unwrap_or(U32),
            source_type: source_type.unwrap_or(U32),
            has_type: source_type.is_some(),
            operands: Vec::new(),
            modifiers: Modifiers::default(),
        })
    }

    fn add_modifier(&mut self, word: &str) -> Result {
        let (key, value) = word.split_once(':').unwrap_or((word, ""));
        let is_packed = self.verb.starts_with("pk_");
        let has_halves = self.operands.iter().any(|operand| operand.part.is_some());
        let modifiers = &mut self.modifiers;
        match key {
            "offset" => modifiers.offset = parse_integer(value).ok_or(NOT_MODELLED)?,
            "offset0" => modifiers.offsets[0] = value.parse()?,
            "offset1" => modifiers.offsets[1] = value.parse()?,
            "clamp" if !self.result_type.is_float() => modifiers.clamp = true,
            "op_sel" if is_packed => modifiers.half_selections[0] = Some(flags(value)),
            "op_sel_hi" if is_packed => modifiers.half_selections[1] = Some(flags(value)),
            "neg_lo" if is_packed => modifiers.half_negations[0] = Some(flags(value)),
            "neg_hi" if is_packed => modifiers.half_negations[1] = Some(flags(value)),
            // The operands say the same with `.l` and `.h`.
            "op_sel" if has_halves => {}
            "dst_sel" => self.operands[0].part = Part::parse(value)?,
            "dst_unused" if value != "UNUSED_SEXT" => modifiers.pads_result = value == "UNUSED_PAD",
            "src0_sel" => self.select_source(0, value)?,
            "src1_sel" => self.select_source(1, value)?,
            _ if IGNORED_MODIFIERS.contains(&key) => {}
            _ => return Err(format!("the modifier {word} is not modelled").into()),
        }
        Ok(())
    }

    fn select_source(&mut self, index: usize, selection: &str) -> Result {
        let first_source = if self.has_carry() { 2 } else { 1 };
        self.operands[first_source + index].part = Part::parse(selection)?;
        Ok(())
    }

    /// Whether this vector operation's second operand receives a carry.
    pub(super) fn has_carry(&self) -> bool {
        let is_wide_multiply_add = self.verb == "mad" && self.result_type.width() == 64;
        is_wide_multiply_add || self.verb.split('_').any(|word| word == "co")
    }
}

fn pop_type(words: &mut Vec<&str>) -> Option<Type> {
    let found = Type::parse(words.last()?)?;
    words.pop();
    Some(found)
}

/// Reads a list such as `[1,0,1]`.
fn flags(list: &str) -> Vec<bool> {
    let items = list.trim_matches(['[', ']']).split(',');
    items.map(|item| item == "1").collect()
}
