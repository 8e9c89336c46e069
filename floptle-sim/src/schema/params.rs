//! The values of a shader's parameters.

use std::sync::Arc;

use super::{Edit, FieldType, Kind, ShaderFile, Value};
use crate::Error;

/// More than any shader has.
const MOST: usize = 256;

/// The values of a shader's parameters, in the order of their names. Each is true or false, a
/// number, a vector, a picture's file, or a list of the first three or of lists of numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Params(Vec<(Arc<str>, Value)>);

impl Params {
    /// Each name and its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (&**name, value))
    }

    /// Whether none is set.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The value of one.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.find(name).ok().map(|at| &self.0[at].1)
    }

    fn find(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|own| (*own.0).cmp(name))
    }

    pub(crate) fn get_mut(&mut self, name: &str) -> Option<&mut Value> {
        self.find(name).ok().map(|at| &mut self.0[at].1)
    }

    fn set(&mut self, name: Arc<str>, value: Value) {
        match self.find(&name) {
            Ok(at) => self.0[at].1 = value,
            Err(at) => self.0.insert(at, (name, value)),
        }
    }

    /// Follows a change to a component. Those that it does not name stay, unless the shader has changed.
    pub(crate) fn carry_over(
        &mut self,
        shader: &Option<ShaderFile>,
        old: Option<(&Option<ShaderFile>, &Self)>,
        edit: &Edit,
    ) -> Result<(), Error> {
        match old {
            Some((old_shader, _)) if old_shader != shader && !edit.names("params") => {
                self.0.clear()
            }
            Some((old_shader, old)) if old_shader == shader && edit.names("params") => {
                let named = std::mem::replace(self, old.clone());
                named.0.into_iter().for_each(|(name, value)| self.set(name, value));
            }
            _ => {}
        }
        match (shader, self.0.first()) {
            (None, Some((name, _))) => {
                Err(format!("there is no shader to take `{name}`; give one as `shader`").into())
            }
            _ if self.0.len() > MOST => Err(too_many()),
            _ => Ok(()),
        }
    }
}

fn too_many() -> Error {
    format!("no shader has over {MOST} parameters, or items in one").into()
}

pub(super) fn check(entries: &[(Value, Value)]) -> Result<(), Error> {
    fn is_numbers(value: &Value, depth: u8) -> bool {
        match value {
            Value::Bool(_) => true,
            Value::Number(number) => number.is_finite(),
            Value::Vector(vector) => vector.is_finite(),
            Value::List(items) => {
                depth > 0 && items.len() <= MOST && items.iter().all(|it| is_numbers(it, depth - 1))
            }
            _ => false,
        }
    }
    if entries.len() > MOST {
        return Err(too_many());
    }
    for entry in entries {
        let (Value::Text(name), value) = entry else {
            return Err("expected a table of names and values".into());
        };
        if !matches!(value, Value::File(_)) && !is_numbers(value, 2) {
            return Err(format!("`{name}`: expected a finite number, a vector, a colour, a list of those or a picture").into());
        }
    }
    Ok(())
}

impl FieldType for Params {
    const KIND: Kind = Kind::Params;

    fn to_value(&self) -> Value {
        Value::Table(
            self.0.iter().map(|(name, value)| (Value::Text(name.clone()), value.clone())).collect(),
        )
    }

    fn from_value(value: Value) -> Option<Self> {
        let (Value::Table(entries), mut params) = (value, Self::default()) else { return None };
        for (name, value) in entries {
            params.set(Arc::from_value(name)?, value);
        }
        Some(params)
    }
}
