//! Random statements.

use super::{Context, Kind, Writer};

const MAX_DEPTH: usize = 6;

impl Writer {
    pub(super) fn statement(&mut self, context: Context) {
        self.budget = self.budget.saturating_sub(1);
        if self.random.chance(self.demand_percent) {
            return if self.random.chance(50) {
                self.demand(context)
            } else {
                self.guarded_demand(context)
            };
        }
        let may_nest = context.depth < MAX_DEPTH && self.budget > 0;
        match self.random.below(24) {
            0..=3 if may_nest => self.branch(context),
            4..=7 if may_nest => self.repeat(context),
            8..=9 if may_nest => self.switch(context),
            10 if may_nest => self.block("", context),
            11..=13 if context.depth > 1 => {
                let condition = self.condition(1);
                self.line(context, &format!("if {condition} {{"));
                self.jump(Context { depth: context.depth + 1, ..context });
                self.line(context, "}");
            }
            14..=15 => self.declaration(context),
            16..=18 if !self.functions.is_empty() => {
                let call = self.call(false, 1).unwrap_or_default();
                self.line(context, &format!("{call};"));
            }
            _ => {
                let assignment = self.assignment();
                self.line(context, &format!("{assignment};"));
            }
        }
    }

    fn demand(&mut self, context: Context) {
        let text = match self.is_compute && self.random.chance(70) {
            true => format!("{}Barrier();", self.random.pick(&["workgroup", "storage", "texture"])),
            false => format!("_ = {};", self.demanding_value(0)),
        };
        self.line(context, &text);
    }

    pub(super) fn guarded_demand(&mut self, context: Context) {
        let place = self.place(0);
        self.line(context, &format!("if {place} > 0.5 {{"));
        self.demand(Context { depth: context.depth + 1, ..context });
        self.line(context, "}");
    }

    fn assignment(&mut self) -> String {
        let target = match self.random.below(16) {
            0 => "own".into(),
            1 => {
                if let Some((array, _)) = self.name(&[Kind::Array]) {
                    return format!("{array} = array({}, 1.0)", self.value(1));
                }
                "spare".into()
            }
            _ => self.place(2),
        };
        format!("{target} {} {}", self.random.pick(&["=", "=", "=", "+="]), self.value(2))
    }

    fn declaration(&mut self, context: Context) {
        use Kind::{Array, ArrayPointer, Pointer, Struct, Value, Variable};
        let kind = self.random.pick(&[
            Value,
            Value,
            Variable,
            Array,
            Struct,
            Pointer,
            Pointer,
            ArrayPointer,
        ]);
        let value = match kind {
            Value => Some(self.value(2)),
            Pointer | ArrayPointer => self.pointer(kind, 1),
            _ => return self.variable(kind, context),
        };
        if let Some(value) = value {
            let name = self.declare(kind);
            self.line(context, &format!("let {name} = {value};"));
        }
    }

    pub(super) fn variable(&mut self, kind: Kind, context: Context) {
        let rest = match kind {
            Kind::Array => ": array<f32, 2>".into(),
            Kind::Struct => format!(" = Pair(1.0, {})", self.value(0)),
            _ if self.random.chance(40) => ": f32".into(),
            _ => format!(" = {}", self.value(0)),
        };
        let name = self.declare(kind);
        self.line(context, &format!("var {name}{rest};"));
    }

    fn jump(&mut self, context: Context) {
        match self.random.below(10) {
            0..=3 if context.may_break => self.line(context, "break;"),
            4..=6 if context.may_continue => self.line(context, "continue;"),
            7 if !self.is_compute => self.line(context, "discard;"),
            _ if !context.in_continuing => self.jump_out(context),
            _ => {}
        }
    }

    pub(super) fn jump_out(&mut self, context: Context) {
        let text =
            if self.returns { format!("return {};", self.value(1)) } else { "return;".into() };
        self.line(context, &text);
    }

    /// A few statements, perhaps with a jump among them that leaves the rest unreachable.
    fn statements(&mut self, context: Context) {
        for _ in 0..1 + self.random.below(3) {
            if self.budget > 0 {
                self.statement(context);
            }
            if self.random.chance(10) {
                self.jump(context);
            }
        }
    }

    /// Writes `header { ... }`, with whatever `inside` writes in a scope of its own.
    fn braces(&mut self, header: &str, context: Context, inside: impl FnOnce(&mut Self, Context)) {
        let (outer, filter) = (self.scope.len(), self.filter());
        self.line(context, format!("{header} {filter}{{").trim_start());
        inside(self, Context { depth: context.depth + 1, ..context });
        self.line(context, "}");
        self.scope.truncate(outer);
    }

    fn block(&mut self, header: &str, context: Context) {
        self.braces(header, context, Self::statements);
    }

    fn branch(&mut self, context: Context) {
        let header = format!("{}if {}", self.filter(), self.condition(2));
        self.block(&header, context);
        while self.random.chance(15) {
            let header = format!("else if {}", self.condition(1));
            self.block(&header, context);
        }
        if self.random.chance(40) {
            self.block("else", context);
        }
    }

    fn switch(&mut self, context: Context) {
        let header = format!("{}switch i32({})", self.filter(), self.value(1));
        let layouts: [&[&str]; 4] = [
            &["default"],
            &["case 0", "default"],
            &["case 0, 1", "default", "case 2"],
            &["case 0, default", "case 1"],
        ];
        let cases = self.random.pick(&layouts);
        self.braces(&header, Context { may_break: true, ..context }, |writer, context| {
            cases.iter().for_each(|case| writer.block(case, context));
        });
    }

    fn repeat(&mut self, context: Context) {
        let context = Context { may_break: true, may_continue: true, ..context };
        let (outer, filter) = (self.scope.len(), self.filter());
        match self.random.below(5) {
            0 => {
                let header = format!("{filter}while {}", self.condition(1));
                self.braces(&header, context, Self::round);
            }
            1..=2 => {
                let (start, counter) = (self.value(0), self.declare(Kind::Variable));
                let (condition, step) = match self.random.below(4) {
                    0 => (self.condition(1), self.assignment()),
                    1 if self.slips() => (String::new(), String::new()),
                    _ => (format!("{counter} < {}", self.value(0)), format!("{counter} += 1.0")),
                };
                let header = format!("{filter}for (var {counter} = {start}; {condition}; {step})");
                self.braces(&header, context, Self::round);
            }
            _ => self.braces(&format!("{filter}loop"), context, Self::loop_body),
        }
        self.scope.truncate(outer);
    }

    /// The statements of a loop. One that never goes round again has rules of its own.
    fn round(&mut self, context: Context) {
        self.statements(context);
        if self.random.chance(15) {
            self.jump(Context { may_continue: false, ..context });
        }
    }

    fn loop_body(&mut self, context: Context) {
        let (outer, ends_in_break_if) = (self.scope.len(), self.random.chance(40));
        if !ends_in_break_if && !self.slips() {
            let condition = self.condition(1);
            self.line(context, &format!("if {condition} {{ break; }}"));
        }
        self.round(context);
        if !ends_in_break_if && self.random.chance(60) {
            return;
        }
        // A `continue` may have skipped the declarations in the body.
        if !self.is_careless {
            self.scope.truncate(outer);
        }
        let context =
            Context { in_continuing: true, may_break: false, may_continue: false, ..context };
        self.braces("continuing", context, |writer, context| {
            writer.statements(context);
            if ends_in_break_if {
                let condition = writer.condition(1);
                writer.line(context, &format!("break if {condition};"));
            }
        });
    }
}
