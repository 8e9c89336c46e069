//! Holds what scripts give a shader to what it declares, on the line that gave it.

use std::rc::Rc;

use floptle_fs::GamePath;
use floptle_luau::Location;
use floptle_render::{ParamValue, Shader, ShaderKind, Shading, TextureHandle};
use floptle_sim::{Error, Params, Value};

use super::World;
use crate::assets::Arrival;

/// A shader's file, and values for it.
#[derive(Clone, PartialEq)]
pub(crate) struct ShaderUse {
    pub(crate) path: GamePath,
    pub(crate) params: Params,
}

/// What was given to a shader that had yet to arrive.
#[derive(Clone)]
pub(crate) struct Unchecked {
    given: ShaderUse,
    kind: ShaderKind,
    asked_at: Location,
}

/// As the renderer takes it. `picture` gives a file's texture, if it has arrived.
pub(crate) fn param_value(
    value: &Value,
    picture: &mut dyn FnMut(&GamePath) -> Option<TextureHandle>,
) -> Option<ParamValue> {
    Some(match value {
        Value::Bool(is_on) => (*is_on).into(),
        Value::Number(number) => (*number as f32).into(),
        Value::Vector(vector) => vector.as_vec3().into(),
        Value::File(path) => picture(path)?.into(),
        Value::List(items) => {
            ParamValue::List(items.iter().filter_map(|it| param_value(it, picture)).collect())
        }
        _ => return None,
    })
}

fn check(shader: &Shader, kind: ShaderKind, params: &Params) -> Result<(), Error> {
    shader.require(kind).map_err(Error::new)?;
    let mut trial = Shading::new(shader);
    for (name, value) in params.iter() {
        let value = param_value(value, &mut |_| Some(TextureHandle::target("", [1, 1])));
        value.map(|value| trial.set(name, value)).transpose().map_err(Error::new)?;
    }
    Ok(())
}

impl World {
    /// Checks a use of a shader now, or once the shader has arrived.
    pub(crate) fn check_shader_use(
        &mut self,
        given: ShaderUse,
        kind: ShaderKind,
        asked_at: impl FnOnce() -> Location,
    ) -> Result<(), Error> {
        match (self.assets.shader(&given.path), self.assets.outcome(&given.path)) {
            (Some(Ok(shader)), _) => return check(shader, kind, &given.params),
            // Its own fault has been reported.
            (_, Some(_)) => return Ok(()),
            (_, None) => {}
        }
        let (asked_at, names) = (asked_at(), || given.params.iter().map(|it| it.0));
        // A loop gives the same names again and again.
        let is_repeat = |old: &Unchecked| {
            (&old.asked_at, &old.given.path) == (&asked_at, &given.path)
                && old.given.params.iter().map(|it| it.0).eq(names())
        };
        if !self.unchecked.iter().rev().take(64).any(is_repeat) {
            Rc::make_mut(&mut self.unchecked).push(Unchecked { given, kind, asked_at });
        }
        Ok(())
    }

    pub(crate) fn receive_shader(&mut self, Arrival { path, asked_at, .. }: &Arrival) {
        let shader = self.assets.shader(path).map(|it| it.cloned().map_err(ToString::to_string));
        if let Some(Err(error)) = &shader {
            self.blame(asked_at.clone(), error);
        }
        if self.unchecked.iter().all(|it| it.given.path != *path) {
            return;
        }
        let due: Vec<_> =
            Rc::make_mut(&mut self.unchecked).extract_if(.., |it| it.given.path == *path).collect();
        for Unchecked { given, kind, asked_at } in due {
            if let Some(Ok(shader)) = &shader
                && let Err(error) = check(shader, kind, &given.params)
            {
                self.blame(asked_at, error.to_string());
            }
        }
    }
}
