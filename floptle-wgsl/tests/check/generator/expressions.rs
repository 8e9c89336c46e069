//! Random expressions. `depth` is how many more levels one may have.

use super::{Kind, Signature, Writer};

impl Writer {
    pub(super) fn value(&mut self, depth: usize) -> String {
        let Some(inner) = depth.checked_sub(1) else { return self.leaf() };
        match self.random.below(20) {
            0..=2 => format!("({} + {})", self.value(inner), self.value(inner)),
            3 => format!("select(1.0, {}, {})", self.value(inner), self.condition(inner)),
            4 => format!("table[{}]", self.index(inner)),
            5 if self.random.chance(50) => {
                format!("textureSampleLevel(image, smoothly, vec2f({}), 0.0).x", self.value(inner))
            }
            5 => format!("textureLoad(image, vec2u({}), 0).x", self.index(inner)),
            6 if self.random.chance(self.demand_percent * 2) => self.demanding_value(inner),
            7..=10 => self.call(true, inner).unwrap_or_else(|| self.leaf()),
            _ => self.leaf(),
        }
    }

    fn leaf(&mut self) -> String {
        if self.random.chance(self.varying_percent) {
            return self.varying();
        }
        match self.random.below(10) {
            0..=1 => self.name(&[Kind::Value]).map_or("scale".into(), |(name, _)| name),
            2..=6 => self.place(0),
            7 if self.is_compute && self.in_entry_point => "f32(group.x)".into(),
            _ => self
                .random
                .pick(&["1.0", "settings.a", "table[0]", "f32(arrayLength(&results))"])
                .into(),
        }
    }

    fn varying(&mut self) -> String {
        let text = match self.random.below(12) {
            0..=6 if self.in_entry_point => "f32(input.x)",
            7 if self.is_compute => "tile[0]",
            8 => "f32(atomicAdd(&counter, 1u))",
            9 => "textureLoad(canvas, vec2u()).x",
            10 => "own",
            _ => "results[0]",
        };
        text.into()
    }

    /// A call of a built-in function that needs uniform control flow.
    pub(super) fn demanding_value(&mut self, depth: usize) -> String {
        match self.random.below(3) {
            _ if self.is_compute => format!("workgroupUniformLoad(&tile[{}])", self.index(depth)),
            0 => format!("textureSample(image, smoothly, vec2f({})).x", self.value(depth)),
            1 => format!("textureSampleBias(image, smoothly, vec2f(), {}).x", self.value(depth)),
            _ => format!("{}({})", self.random.pick(&["dpdx", "fwidthFine"]), self.value(depth)),
        }
    }

    pub(super) fn index(&mut self, depth: usize) -> String {
        // `scale` keeps it from being a constant, which could be out of bounds.
        if self.random.chance(60) {
            "1u".into()
        } else {
            format!("u32(scale * {})", self.value(depth))
        }
    }

    pub(super) fn condition(&mut self, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        match self.random.below(16) {
            0..=3 if depth > 0 => {
                let operator = self.random.pick(&["&&", "||", "&&", "||", "&", "|"]);
                let (left, right) = (self.condition(inner), self.condition(inner));
                match self.slips() {
                    true => format!("{left} {operator} {right}"),
                    false => format!("({left}) {operator} ({right})"),
                }
            }
            4 if depth > 0 => format!("!({})", self.condition(inner)),
            5 => self.random.pick(&["true", "false"]).into(),
            _ => format!("{} > 0.5", self.value(depth)),
        }
    }

    /// Something in the function's own memory, or behind a pointer, that holds an `f32`.
    pub(super) fn place(&mut self, depth: usize) -> String {
        use Kind::{Array, ArrayPointer, Pointer, PrivatePointer, Struct, Variable};
        match self.name(&[Variable, Array, Struct, Pointer, ArrayPointer, PrivatePointer]) {
            Some((name, Array | ArrayPointer)) if depth == 0 => format!("{name}[0]"),
            Some((name, Array | ArrayPointer)) => format!("{name}[{}]", self.index(depth - 1)),
            Some((name, Struct)) => format!("{name}.{}", self.random.pick(&["a", "b"])),
            Some((name, Pointer | PrivatePointer)) => format!("(*{name})"),
            Some((name, _)) => name,
            None => "settings.b".into(),
        }
    }

    pub(super) fn pointer(&mut self, kind: Kind, depth: usize) -> Option<String> {
        use Kind::{Array, ArrayPointer, Pointer, PrivatePointer, Struct, Variable};
        let target = match kind {
            ArrayPointer => self.name(&[Array, ArrayPointer])?,
            PrivatePointer => match self.name(&[PrivatePointer]) {
                Some(pointer) if self.random.chance(50) => pointer,
                _ => (self.random.pick(&["own", "spare"]).into(), Variable),
            },
            _ => self.name(&[Variable, Array, Struct, Pointer, ArrayPointer])?,
        };
        Some(match target {
            (name, found) if found == kind => name,
            (name, Array | ArrayPointer) if kind == Pointer => {
                format!("&{name}[{}]", self.index(depth))
            }
            (name, Struct) => format!("&{name}.b"),
            (name, _) => format!("&{name}"),
        })
    }

    pub(super) fn call(&mut self, for_value: bool, depth: usize) -> Option<String> {
        let fitting: Vec<_> = self.functions.iter().filter(|it| it.returns || !for_value).collect();
        let Signature { name, parameters, .. } =
            (!fitting.is_empty()).then(|| self.random.pick(&fitting).clone())?;
        let argument = |kind| match kind {
            Kind::Value => Some(self.value(depth)),
            pointer => self.pointer(pointer, depth),
        };
        let arguments: Vec<String> = parameters.into_iter().map(argument).collect::<Option<_>>()?;
        Some(format!("{name}({})", arguments.join(", ")))
    }
}
