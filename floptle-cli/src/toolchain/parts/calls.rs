//! The ways in which a module names its functions.

use std::ops::Range;

use anyhow::{Result, bail};
use wasmparser::{ConstExpr, Element, ElementItems, ElementKind, FunctionBody, Operator};

/// A direct call.
pub(super) struct Call {
    /// Where the callee's number is in the module.
    pub(super) operand: Range<usize>,
    pub(super) callee: u32,
}

pub(super) fn calls_in(body: &FunctionBody) -> Result<Vec<Call>> {
    let (mut operators, mut calls) = (body.get_operators_reader()?, Vec::new());
    while !operators.eof() {
        match operators.read_with_offset()? {
            (Operator::Call { function_index } | Operator::ReturnCall { function_index }, at) => {
                let operand = at + 1..operators.original_position();
                calls.push(Call { operand, callee: function_index });
            }
            (Operator::RefFunc { .. }, _) => bail!("a function is referred to outside the table"),
            _ => {}
        }
    }
    Ok(calls)
}

/// Each table slot that a segment fills, with its function.
pub(super) fn slots_in(element: Element) -> Result<Vec<(u32, u32)>> {
    match (element.kind, element.items) {
        (
            ElementKind::Active { table_index: None | Some(0), offset_expr },
            ElementItems::Functions(functions),
        ) => (offset(&offset_expr)?..).zip(functions).map(|(slot, it)| Ok((slot, it?))).collect(),
        _ => bail!("an element segment is not a plain list of the first table's functions"),
    }
}

/// Where a segment starts.
pub(super) fn offset(expression: &ConstExpr) -> Result<u32> {
    match expression.get_operators_reader().read()? {
        Operator::I32Const { value } => Ok(value.cast_unsigned()),
        _ => bail!("a segment has no fixed place"),
    }
}
