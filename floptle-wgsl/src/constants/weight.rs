//! Bounds the work that constants make for naga.
//!
//! naga copies out an array, element by element, whenever it evaluates something made from it. A
//! few lines that each double an array would take all of memory.

use super::evaluate::{Meaning, Meanings};
use super::value::{Type, Value};
use crate::ErrorKind;
use crate::fault::Fault;
use crate::syntax::{Ast, DeclId, DeclKind, ExprId, ExprKind};

const MAX_COPIED_PARTS: u64 = 1 << 20;
/// The most elements that WGSL promises an array's constructor, and that naga takes.
const MAX_LISTED_ELEMENTS: usize = 2047;

/// For each constant or type, about how many elements and members make it up.
pub(super) struct Weights<'a> {
    ast: &'a Ast<'a>,
    exprs: Vec<u64>,
    structs: naga::FastHashMap<DeclId, u64>,
    copied: u64,
}

impl<'a> Weights<'a> {
    pub(super) fn new(ast: &'a Ast<'a>) -> Self {
        Self { ast, exprs: vec![0; ast.exprs.len()], structs: Default::default(), copied: 0 }
    }

    /// Counts what evaluating `id` would copy, before that is done.
    pub(super) fn add(&mut self, id: ExprId, meanings: &Meanings) -> Result<(), Fault> {
        let expr = &self.ast.exprs[id];
        let too_large = |message: String| {
            Err(Fault::new(ErrorKind::TooLarge, expr.span, message)
                .cure("keep large tables in a buffer"))
        };
        let weight = |operand: ExprId| match meanings.exprs[operand].value() {
            Some(Value::Numbers(_)) => 0,
            _ => self.exprs[operand],
        };
        let is_constant = expr.kind.operands().all(|it| meanings.exprs[it].value().is_some());
        let operands = if is_constant { expr.kind.operands().map(weight).sum() } else { 0 };
        let own = match expr.kind {
            ExprKind::Name { decl: Some(decl), .. } => self.declared(decl),
            ExprKind::Name { name: "array", ref template, .. } if template.len() == 2 => {
                let length = meanings.exprs[template[1]].numbers().map(|it| it.lane(0).int());
                weight(template[0]) + length.map_or(0, |it| it.clamp(0, u32::MAX.into()) as u64)
            }
            ExprKind::Call { ref arguments, .. } if arguments.len() > MAX_LISTED_ELEMENTS => {
                return too_large(format!(
                    "more than {MAX_LISTED_ELEMENTS} elements are listed, which WGSL does not promise to take; \
                     split the array, pack it into vectors, or keep the table in a picture"
                ));
            }
            ExprKind::Call { callee, ref arguments } => match meanings.exprs[callee] {
                _ if arguments.is_empty() => weight(callee),
                Meaning::Type(Type::Array(_) | Type::Struct(_)) => {
                    operands + arguments.len() as u64
                }
                _ => 0,
            },
            _ => operands,
        };
        self.exprs[id] = own.min(MAX_COPIED_PARTS + 1);
        self.copied += operands;
        if self.copied > MAX_COPIED_PARTS {
            return too_large("the module uses more constant data than can be checked".into());
        }
        Ok(())
    }

    fn declared(&mut self, id: DeclId) -> u64 {
        let weight = |expr: Option<ExprId>| expr.map_or(0, |expr| self.exprs[expr]);
        let decl = &self.ast.decls[id];
        match &decl.kind {
            DeclKind::Const => weight(decl.init),
            DeclKind::Alias => weight(decl.ty),
            DeclKind::Struct { members } => *self.structs.entry(id).or_insert_with(|| {
                self.ast.decls[members.clone()].iter().map(|member| 1 + weight(member.ty)).sum()
            }),
            _ => 0,
        }
    }
}
