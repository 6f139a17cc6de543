//! Decoding instructions with LLVM's disassembler, which runs in a call server.

use std::collections::HashMap;
use std::process::Command;
use std::sync::Arc;

use super::instruction::Instruction;
use crate::Result;
use crate::memory::{Memory, c_string};
use crate::remote::{CALL_SERVER, Remote};

const LLVM: &str = "libLLVM.so.22.1";
const LONGEST_INSTRUCTION: usize = 20;
const LONGEST_TEXT: usize = 256;

pub(super) struct Decoder {
    llvm: Remote,
    /// Where the disassembler reads an instruction, and where it writes the text.
    input: u64,
    output: u64,
    /// LLVM's disassembler for each chip and wave size.
    contexts: HashMap<(String, usize), u64>,
    current_context: u64,
    /// The current kernel's instructions by their addresses.
    decoded: HashMap<u64, Arc<Instruction>>,
}

impl Decoder {
    pub(super) fn start() -> Result<Self> {
        let mut llvm = Remote::start(Command::new(CALL_SERVER))?;
        llvm.load_library(LLVM)?;
        for part in ["TargetInfo", "TargetMC", "Disassembler"] {
            llvm.call(&format!("LLVMInitializeAMDGPU{part}"), &[])?;
        }
        Ok(Self {
            input: llvm.store(&[0; LONGEST_INSTRUCTION])?,
            output: llvm.store(&[0; LONGEST_TEXT])?,
            llvm,
            contexts: HashMap::new(),
            current_context: 0,
            decoded: HashMap::new(),
        })
    }

    /// Forgets the last kernel, whose addresses may hold other code by now.
    pub(super) fn begin_kernel(&mut self, chip: &str, wave_size: usize) -> Result {
        self.decoded.clear();
        let key = (chip.to_owned(), wave_size);
        if !self.contexts.contains_key(&key) {
            let arguments = [
                self.llvm.store_text("amdgcn-amd-amdhsa")?,
                self.llvm.store_text(chip)?,
                self.llvm
                    .store_text(&format!("+wavefrontsize{wave_size}"))?,
            ];
            let context = self.llvm.call("LLVMCreateDisasmCPUFeatures", &arguments)?;
            self.contexts.insert(key.clone(), context);
        }
        self.current_context = self.contexts[&key];
        Ok(())
    }

    pub(super) fn instruction_at(&mut self, pc: u64, code: &Memory) -> Result<&Arc<Instruction>> {
        if !self.decoded.contains_key(&pc) {
            let instruction = self.decode(&code.read(pc, LONGEST_INSTRUCTION)?)?;
            self.decoded.insert(pc, Arc::new(instruction));
        }
        Ok(&self.decoded[&pc])
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<Instruction> {
        self.llvm.memory.write(self.input, bytes)?;
        let pc = 0;
        let arguments = [
            self.current_context,
            self.input,
            bytes.len() as u64,
            pc,
            self.output,
            LONGEST_TEXT as u64,
        ];
        let size = self.llvm.call("LLVMDisasmInstruction", &arguments)?;
        if size == 0 {
            return Err(format!("{:02x?} is not an instruction of this chip", &bytes[..8]).into());
        }
        let line = c_string(&self.llvm.memory.read(self.output, LONGEST_TEXT)?)?;
        let text = line.split(';').next().unwrap_or_default().trim();
        Instruction::parse(text, size).map_err(|error| format!("`{text}`: {error}").into())
    }
}
