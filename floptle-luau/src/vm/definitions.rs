//! Writes a definitions file from what the engine has added.

use std::collections::BTreeMap;

use super::{Machine, Vm};

const VECTOR: &str = "\
declare extern type Vec3 with
    x: number
    y: number
    z: number
    function length(self): number
    function lengthSquared(self): number
    function dot(self, other: Vec3): number
    function cross(self, other: Vec3): Vec3
    function normalize(self): Vec3
    function lerp(self, other: Vec3, t: number): Vec3
    function distance(self, other: Vec3): number
    function withX(self, x: number): Vec3
    function withY(self, y: number): Vec3
    function withZ(self, z: number): Vec3
    function __add(self, other: Vec3): Vec3
    function __sub(self, other: Vec3): Vec3
    function __mul(self, other: Vec3 | number): Vec3
    function __div(self, other: Vec3 | number): Vec3
    function __unm(self): Vec3
end

declare function vec3(x: number, y: number, z: number): Vec3
declare function warn(...: any): ()
";

const ANY_FUNCTION: &str = "(...any) -> ...any";

impl Vm {
    pub(super) fn note_global(&self, name: &str) {
        let mut declared = self.tools.declared.borrow_mut();
        if !declared.iter().any(|global| global.0 == name) {
            declared.push((name.into(), None));
        }
    }
}

impl Machine {
    pub(crate) fn declare(&self, name: &str, luau_type: &str) {
        self.vm.note_global(name);
        for global in self.vm.tools.declared.borrow_mut().iter_mut().filter(|it| it.0 == name) {
            global.1 = Some(luau_type.into());
        }
    }

    pub(crate) fn definitions(&self) -> String {
        let mut text = VECTOR.to_owned();
        for class in self.vm.classes.borrow().iter() {
            text += &format!("\ndeclare extern type {} with\n", class.name);
            for member in class.members() {
                let luau_type = match (&member.method, member.luau_type.as_deref()) {
                    (None, declared) => declared.unwrap_or("any").into(),
                    (Some(_), declared) => with_self(class.name, declared.unwrap_or(ANY_FUNCTION)),
                };
                text += &format!("    {}: {luau_type}\n", member.name);
            }
            text += "end\n";
        }
        let (functions, mut libraries) = (self.vm.functions.borrow(), BTreeMap::new());
        for function in functions.iter() {
            if let Some((library, name)) = function.name.split_once('.') {
                let luau_type = function.luau_type.as_deref().unwrap_or(ANY_FUNCTION);
                let members: &mut String = libraries.entry(library).or_default();
                *members += &format!("    {name}: {luau_type},\n");
            }
        }
        for (library, members) in libraries {
            text += &format!("\ndeclare {library}: {{\n{members}}}\n");
        }
        for (name, luau_type) in self.vm.tools.declared.borrow().iter() {
            text += &format!("\ndeclare {name}: {}\n", luau_type.as_deref().unwrap_or("any"));
        }
        text
    }
}

/// The type of a function, with the object as its first parameter.
fn with_self(class: &str, function: &str) -> String {
    let (generics, rest) = function.split_once('(').unwrap_or(("", function));
    let comma = if rest.trim_start().starts_with(')') { "" } else { ", " };
    format!("{generics}(self: {class}{comma}{rest}")
}
