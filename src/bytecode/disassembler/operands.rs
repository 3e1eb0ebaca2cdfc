//! Shows an instruction with its operands resolved to names and values.

use crate::base::number;
use crate::bytecode::dump::{quote_units, shorten};
use crate::bytecode::{
    Constant, Function, FunctionKind, Instruction, LocalIndex, Name, Operand, SwitchTable, Variable,
};

/// The column at which operands start, unless the mnemonic is unusually long.
const MNEMONIC_WIDTH: usize = 20;
/// The most characters of an operand that a listing shows.
const OPERAND_WIDTH: usize = 60;

/// Formats the instructions of one function.
pub struct InstructionFormatter<'a> {
    function: &'a Function,
    /// Sorted by local, then by where each starts.
    variables: Vec<&'a Variable>,
}

/// One instruction's mnemonic and operands. For many, keep an [`InstructionFormatter`].
pub fn format_instruction(function: &Function, offset: u32, instruction: Instruction) -> String {
    InstructionFormatter::new(function).format(offset, instruction)
}

/// What a listing calls a function.
pub fn function_name(function: &Function) -> String {
    match function.kind {
        _ if !function.name.is_empty() => bare(&function.name),
        FunctionKind::Script => "<script>".into(),
        FunctionKind::Eval => "<eval>".into(),
        FunctionKind::Module => "<module>".into(),
        _ => "<anonymous>".into(),
    }
}

impl<'a> InstructionFormatter<'a> {
    pub fn new(function: &'a Function) -> Self {
        let mut variables: Vec<_> = function.variables.iter().collect();
        variables.sort_by_key(|variable| (variable.local, variable.range.start));
        Self { function, variables }
    }

    /// Such as `GET_PROPERTY         length`.
    pub fn format(&self, offset: u32, instruction: Instruction) -> String {
        let mnemonic = instruction.description().mnemonic();
        let operands = self.operands(offset, instruction).into_iter();
        let operands: Vec<_> = operands.map(|operand| shorten(operand, OPERAND_WIDTH)).collect();
        if operands.is_empty() {
            return mnemonic;
        }
        format!("{mnemonic:MNEMONIC_WIDTH$} {}", operands.join(", "))
    }

    /// Each operand in full, in the order of the instruction table.
    pub fn operands(&self, offset: u32, instruction: Instruction) -> Vec<String> {
        let roles = instruction.description().operands;
        let mut operands = Vec::with_capacity(roles.len());
        instruction.for_each_operand(|operand| {
            let shown = self.operand(offset, roles[operands.len()], operand);
            operands.push(shown.unwrap_or_else(|| format!("<invalid {operand:?}>")));
        });
        operands
    }

    /// The variable that a local holds at `offset`, or else its number, such as `%3`.
    pub fn local(&self, offset: u32, local: LocalIndex) -> String {
        let variables = self.variables_in(local);
        let started = variables.partition_point(|variable| variable.range.start <= offset);
        match variables[..started].last().filter(|variable| variable.range.contains(&offset)) {
            Some(variable) => bare(&variable.name),
            None => format!("%{}", local.0),
        }
    }

    /// A local's number and all the variables that it holds in turn, such as `%3 i/key`.
    pub(super) fn local_summary(&self, local: LocalIndex) -> String {
        let mut names: Vec<_> = self.variables_in(local).iter().map(|it| bare(&it.name)).collect();
        names.dedup();
        format!("%{} {}", local.0, names.join("/")).trim_end().into()
    }

    fn variables_in(&self, local: LocalIndex) -> &[&'a Variable] {
        let start = self.variables.partition_point(|variable| variable.local < local);
        let end = self.variables.partition_point(|variable| variable.local <= local);
        &self.variables[start..end]
    }

    fn operand(&self, offset: u32, role: &str, operand: Operand) -> Option<String> {
        let function = self.function;
        Some(match operand {
            Operand::Integer(value) => value.to_string(),
            Operand::Count(count) => count.0.to_string(),
            Operand::Choice(choice) => choice.into(),
            Operand::Constant(index) => match function.constants.get(usize::from(index))? {
                Constant::String(name) if role == "name" => bare(name),
                other => constant(other),
            },
            Operand::Local(local) => self.local(offset, local),
            Operand::Locals(pair) => format!("%{}-%{}", pair.0, pair.0.checked_add(1)?),
            Operand::Capture(index) => bare(&function.captures.get(usize::from(index))?.name),
            Operand::Function(index) => function_name(function.functions.get(usize::from(index))?),
            Operand::Label(label) => format!("L{}", label.0),
            Operand::Switch(index) => switch(function.switches.get(usize::from(index))?),
            Operand::EvalSite(index) => format!("site {}", index.0),
        })
    }
}

fn quoted(text: &Name) -> String {
    quote_units(text.as_text().units())
}

/// A name, in quotes only if it is empty or needs escapes.
pub(super) fn bare(name: &Name) -> String {
    let (plain, quoted) = (name.to_string(), quoted(name));
    if !plain.is_empty() && quoted.len() == plain.len() + 2 { plain } else { quoted }
}

fn constant(constant: &Constant) -> String {
    match constant {
        Constant::Number(zero) if *zero == 0.0 && zero.is_sign_negative() => "-0".into(),
        Constant::Number(value) => number::format(*value, &mut number::Buffer::new()).into(),
        Constant::String(text) => quoted(text),
        Constant::BigInt(value) => format!("{value}n"),
        Constant::Regexp { pattern, flags } => format!("/{pattern}/{flags}"),
        Constant::Template(strings) => {
            let parts: Vec<_> = strings.iter().map(|string| quoted(&string.raw)).collect();
            format!("[{}]", parts.join(", "))
        }
        Constant::Declarations(declarations) => {
            let groups = [
                ("function", &declarations.functions),
                ("var", &declarations.variables),
                ("block function", &declarations.block_functions),
                ("let", &declarations.mutable),
                ("const", &declarations.constant),
            ];
            let groups = groups.iter().filter(|(_, names)| !names.is_empty());
            let groups = groups.map(|(keyword, names)| {
                format!("{keyword} {}", names.iter().map(bare).collect::<Vec<_>>().join(", "))
            });
            groups.collect::<Vec<_>>().join("; ")
        }
    }
}

fn switch(table: &SwitchTable) -> String {
    let cases = (i64::from(table.first)..).zip(&table.targets);
    let cases = cases.filter(|(_, label)| **label != table.otherwise);
    let cases: String = cases.map(|(value, label)| format!("{value}: L{}, ", label.0)).collect();
    format!("{cases}else: L{}", table.otherwise.0)
}
