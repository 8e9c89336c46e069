//! Chooses where the pieces end, and writes the WGSL for each.

use std::collections::BTreeSet;

use naga::FastIndexSet;

use super::{PIECE_BYTES, Plan};
use crate::fault::Span;
use crate::rewrite::{Edits, SourceMap};
use crate::syntax::{DeclId, DeclKind, Tail};

/// The start of a tail, as much as naga is given at once.
pub(super) struct Piece {
    tail: Tail,
    /// What it leaves for later, each with the locals that it passes on to that.
    pub gaps: Vec<(Tail, Vec<DeclId>)>,
    /// The parameters, `let`s and `var`s that it takes from earlier pieces.
    pub taken: Vec<DeclId>,
    /// The local constants that it needs, which are declared again.
    constants: BTreeSet<DeclId>,
}

impl Plan<'_> {
    /// The source without these bodies: with all else at the same offset, and closed up.
    pub(super) fn without(&self, bodies: impl Iterator<Item = Span>) -> Option<(String, String)> {
        let (mut in_place, mut closed_up) = (Edits::default(), Edits::default());
        for body in bodies {
            let callees = self.used_in(body).map(|decl| &self.ast.decls[decl]);
            let callees = callees.filter(|decl| matches!(decl.kind, DeclKind::Function { .. }));
            let callees = Vec::from_iter(FastIndexSet::from_iter(callees.map(|decl| decl.name)));
            // naga orders functions by what they name, and never evaluates this right side.
            let stub = match callees.is_empty() {
                true => String::new(),
                false => format!("const_assert true||vec2({});", callees.join(",")),
            };
            in_place.replace(body, stub.clone() + &" ".repeat(body.len().checked_sub(stub.len())?));
            closed_up.replace(body, stub);
        }
        Some((in_place.apply(self.ast.source).0, closed_up.apply(self.ast.source).0))
    }

    /// There is none if it needs so many constants that each piece would be as slow as the whole.
    pub(super) fn piece(&self, tail: Tail) -> Option<Piece> {
        let Span { start, end } = tail.span;
        let (mut gaps, mut kept, mut from) = (Vec::new(), Vec::new(), start);
        let is_worth_a_piece = |gap: &&Tail| gap.span.len() > self.piece_bytes / 4;
        while let Some(&gap) = {
            let beyond = Span::new(from.max(start + self.piece_bytes), end);
            self.ast.tails_within(beyond).iter().find(is_worth_a_piece)
        } {
            let passed = self.locals_in(gap.span, Span::new(start, gap.span.start));
            gaps.push((gap, passed.into_iter().filter(|&it| !self.is_constant(it)).collect()));
            kept.push(Span::new(from, gap.span.start));
            from = gap.span.end;
        }
        kept.push(Span::new(from, end));

        let (mut taken, mut constants) = (BTreeSet::new(), BTreeSet::new());
        while let Some(text) = kept.pop() {
            for local in self.locals_in(text, Span::new(0, start)) {
                if !self.is_constant(local) {
                    taken.insert(local);
                } else if constants.insert(local) {
                    kept.push(self.declaration(local));
                }
            }
        }
        let repeated: usize = constants.iter().map(|&it| self.declaration(it).len()).sum();
        (repeated <= PIECE_BYTES).then(|| Piece {
            tail,
            gaps,
            taken: Vec::from_iter(taken),
            constants,
        })
    }

    /// The rest of the module, and then a function that holds `piece`. `types` are those of the
    /// locals that it takes.
    pub(super) fn text_of(
        &self,
        piece: &Piece,
        types: &[String],
        result: Option<String>,
    ) -> (String, SourceMap) {
        let (mut parameters, mut variables) = (String::new(), String::new());
        for (decl, ty) in piece.taken.iter().map(|&it| &self.ast.decls[it]).zip(types) {
            match decl.kind {
                DeclKind::Var => variables.extend(["var ", decl.name, ":", ty, " ;"]),
                _ => parameters.extend([decl.name, ":", ty, " ,"]),
            }
        }
        let (rest, name) = (&self.rest, self.ast.unused_name("piece"));
        let result = result.map(|ty| format!("->{ty}")).unwrap_or_default();
        let mut lead = format!("{rest}\nfn {name}({parameters}){result}{{{variables}");

        let (mut edits, mut from) = (Edits::default(), 0);
        for constant in piece.constants.iter().map(|&it| self.declaration(it)) {
            edits.replace(Span::new(from, constant.start), lead + "const ");
            (lead, from) = (";".into(), constant.end);
        }
        // A variable in a loop is set up in another way.
        let opening = if piece.tail.is_in_loop { "loop{" } else { "{" };
        edits.replace(Span::new(from, piece.tail.span.start), lead + opening);
        for (gap, passed) in &piece.gaps {
            // naga's parser takes anything as a condition, so these show the handle of each local.
            let shown = passed.iter().map(|&it| &self.ast.decls[it]).map(|decl| match decl.kind {
                DeclKind::Var => format!("if &{}{{}}", decl.name),
                _ => format!("if {}{{}}", decl.name),
            });
            edits.replace(gap.span, format!("{{{}}}", String::from_iter(shown)));
        }
        edits.replace(Span::new(piece.tail.span.end, self.ast.source.len()), "}return;}");
        edits.apply(self.ast.source)
    }

    fn used_in(&self, text: Span) -> impl Iterator<Item = DeclId> {
        let from_start = &self.uses[self.uses.partition_point(|(at, _)| *at < text.start)..];
        from_start.iter().take_while(move |(at, _)| *at < text.end).map(|(_, decl)| *decl)
    }

    /// The locals that are used in `text`, of those that are `declared` in some other.
    fn locals_in(&self, text: Span, declared: Span) -> BTreeSet<DeclId> {
        let is_wanted = |id: &DeclId| {
            let decl = &self.ast.decls[*id];
            (declared.start..declared.end).contains(&decl.span.start)
                && self.ast.global_names.get(decl.name) != Some(id)
        };
        self.used_in(text).filter(is_wanted).collect()
    }

    fn is_constant(&self, local: DeclId) -> bool {
        matches!(self.ast.decls[local].kind, DeclKind::Const)
    }

    /// From a local's name to the end of its value.
    fn declaration(&self, local: DeclId) -> Span {
        Span::new(self.ast.decls[local].span.start, self.ast.decls[local].end)
    }
}
