//! Makes shaders of nested control flow, calls and pointers from a seed.
//!
//! The shaders are well typed, and otherwise take no care to be valid: a browser refuses about half,
//! mostly for uniformity. Nothing here knows which. It uses only `std`, so any crate can include it.

mod expressions;
mod random;
mod statements;

use std::fmt::Write;

pub(crate) use random::Random;

const RESOURCES: &str = "\
struct Pair { a: f32, b: f32 }
@group(0) @binding(0) var<uniform> settings: Pair;
@group(0) @binding(1) var<storage> table: array<f32>;
@group(0) @binding(2) var<storage, read_write> results: array<f32>;
@group(0) @binding(3) var<storage, read_write> counter: atomic<u32>;
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var smoothly: sampler;
@group(1) @binding(2) var canvas: texture_storage_2d<r32float, read_write>;
var<private> own: f32;
var<private> spare: f32;
var<workgroup> tile: array<f32, 4>;
override scale: f32 = 1.0;
";

/// The same seed gives the same shader on every platform.
pub(crate) fn shader(seed: u64) -> String {
    let mut random = Random::new(seed);
    let mut writer = Writer {
        is_compute: random.chance(40),
        varying_percent: random.pick(&[4, 10, 20, 35]),
        demand_percent: random.pick(&[8, 15, 25]),
        is_careless: random.chance(15),
        random,
        ..Writer::default()
    };
    let mut functions: Vec<String> = (0..writer.random.below(4)).map(|_| writer.helper()).collect();
    functions.push(writer.entry_point());
    let mut text = String::new();
    if writer.random.chance(3) {
        text += "diagnostic(off, derivative_uniformity);\n";
    }
    text += RESOURCES;
    while !functions.is_empty() {
        text += &functions.swap_remove(writer.random.below(functions.len()));
    }
    text
}

/// What a name in scope stands for. Every value is an `f32`.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Value,
    Variable,
    Array,
    Struct,
    Pointer,
    ArrayPointer,
    PrivatePointer,
}

#[derive(Clone)]
struct Signature {
    name: String,
    parameters: Vec<Kind>,
    returns: bool,
}

/// Which jumps are allowed at a statement.
#[derive(Clone, Copy, Default)]
struct Context {
    depth: usize,
    may_break: bool,
    may_continue: bool,
    in_continuing: bool,
}

#[derive(Default)]
struct Writer {
    random: Random,
    is_compute: bool,
    varying_percent: usize,
    demand_percent: usize,
    /// Whether to leave out parentheses, exits and returns now and then.
    is_careless: bool,
    functions: Vec<Signature>,
    scope: Vec<(String, Kind)>,
    names: usize,
    in_entry_point: bool,
    returns: bool,
    /// How many more statements the current function may have.
    budget: usize,
    text: String,
}

impl Writer {
    fn helper(&mut self) -> String {
        use Kind::{ArrayPointer, Pointer, PrivatePointer, Value};
        let kinds =
            [Value, Value, Value, Value, Pointer, Pointer, Pointer, ArrayPointer, PrivatePointer];
        let parameters: Vec<Kind> =
            (0..self.random.below(4)).map(|_| self.random.pick(&kinds)).collect();
        let name = format!("helper{}", self.functions.len());
        self.returns = self.random.chance(60);
        let mut list = String::new();
        for &kind in &parameters {
            let ty = match kind {
                Pointer => "ptr<function, f32>",
                ArrayPointer => "ptr<function, array<f32, 2>>",
                PrivatePointer => "ptr<private, f32>",
                _ => "f32",
            };
            let _ = write!(list, "{}: {ty}, ", self.declare(kind));
        }
        let result = if self.returns { " -> f32" } else { "" };
        let text = self.function(&format!("fn {name}({list}){result}"), 8);
        self.functions.push(Signature { name, parameters, returns: self.returns });
        text
    }

    fn entry_point(&mut self) -> String {
        (self.in_entry_point, self.returns) = (true, !self.is_compute);
        let header = if self.is_compute {
            "@compute @workgroup_size(4) fn main(@builtin(local_invocation_id) input: vec3u, \
             @builtin(workgroup_id) group: vec3u)"
        } else {
            "@fragment fn main(@builtin(position) input: vec4f) -> @location(0) f32"
        };
        self.function(header, 16)
    }

    fn function(&mut self, header: &str, most_statements: usize) -> String {
        self.budget = 2 + self.random.below(most_statements);
        self.text = format!("{}{header} {{\n", self.filter());
        let inside = Context { depth: 1, ..Context::default() };
        for kind in [Kind::Variable, Kind::Variable, Kind::Array] {
            self.variable(kind, inside);
        }
        while self.budget > 0 {
            self.statement(inside);
        }
        // What the statements above did to variables shows only if something then depends on it.
        if self.random.chance(self.demand_percent * 3) {
            self.guarded_demand(inside);
        }
        if self.returns && !self.slips() {
            self.jump_out(inside);
        }
        self.scope.clear();
        std::mem::take(&mut self.text) + "}\n"
    }

    fn declare(&mut self, kind: Kind) -> String {
        self.names += 1;
        self.scope.push((format!("v{}", self.names), kind));
        format!("v{}", self.names)
    }

    /// A name in scope of one of `kinds`.
    fn name(&mut self, kinds: &[Kind]) -> Option<(String, Kind)> {
        let fitting: Vec<_> = self.scope.iter().filter(|(_, kind)| kinds.contains(kind)).collect();
        (!fitting.is_empty()).then(|| self.random.pick(&fitting).clone())
    }

    fn slips(&mut self) -> bool {
        self.is_careless && self.random.chance(25)
    }

    /// Now and then, a diagnostic attribute.
    fn filter(&mut self) -> String {
        if self.is_compute || !self.random.chance(3) {
            return String::new();
        }
        let severity = self.random.pick(&["off", "off", "warning", "info", "error"]);
        format!("@diagnostic({severity}, derivative_uniformity) ")
    }

    fn line(&mut self, context: Context, text: &str) {
        let _ = writeln!(self.text, "{}{text}", "  ".repeat(context.depth));
    }
}
