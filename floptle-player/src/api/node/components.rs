//! Each component's setter and getter, from its description.

use std::sync::Arc;

use floptle_luau::{Data, FromScript, Options, ScriptError, ScriptResult, Value as Given, mlua};
use floptle_sim::{Buffer, ComponentId, Description, Field, Kind, Schema, Setter, Value};

use crate::api::arguments::Srgb;
use crate::api::options::OptionsExt;
use crate::api::quat::Quat;
use crate::api::{Call, Class};
use crate::world::{NodeId, values};

pub(super) fn add_to(mut class: Class<NodeId>, schema: &Schema) -> Class<NodeId> {
    for (component, description) in schema.components() {
        let argument = if description.setter == Setter::Single { "value" } else { "options" };
        class = class
            .method(&format!("set{}", description.title()), move |call, id| {
                call.arg(argument).and_then(|given| set(call, id, component, given))
            })
            .method(&format!("get{}", description.title()), move |call, id| {
                Ok(get(call, id, component))
            });
    }
    class
        .method("getAttribute", |call, id| {
            let name = call.arg("name")?;
            Ok(call.world.state.tree[id].attribute(name).map(values::to_data))
        })
        .method("getAttributes", |call, id| {
            let all = call.world.state.tree[id].attributes();
            Ok(Data::record(all.map(|(name, value)| (name, values::to_data(value)))))
        })
        .method("setAttribute", |call, id| {
            let (name, value) = (call.arg("name")?, values::from_data(call.arg("value")?)?);
            call.world.state.tree[id].set_attribute(name, value);
            Ok(())
        })
}

/// A table changes what it names, `true` adds the component as it comes, and `false` takes it away.
pub(in crate::api) fn set(
    call: &mut Call,
    id: NodeId,
    component: ComponentId,
    given: Given,
) -> ScriptResult<()> {
    let schema = Arc::clone(call.world.state.schema());
    let description = &schema[component];
    let values = match description.setter {
        Setter::Single if given.is_nil() || given.read() == Ok(false) => None,
        Setter::Single if given.read() == Ok(true) => Some(Vec::new()),
        Setter::Single => Some(vec![(0, read(call, &description.fields[0], given)?)]),
        _ => match given.switch(&names(description))? {
            Some(options) => Some(read_all(call, description, &options)?),
            None => None,
        },
    };
    match values {
        Some(values) => apply(call, id, component, values)?,
        None => call.world.state.remove(id, component),
    }
    if description.name == "hidden" {
        let asked_at = call.location();
        call.world.note_hidden(id, asked_at);
    }
    Ok(())
}

pub(in crate::api) fn apply(
    call: &mut Call,
    id: NodeId,
    component: ComponentId,
    values: Vec<(usize, Value)>,
) -> ScriptResult<()> {
    crate::api::shaders::check_fields(call, id, component, &values)?;
    Ok(call.world.state.set(id, component, values)?)
}

fn get(call: &Call, id: NodeId, component: ComponentId) -> Option<Data> {
    let state = &call.world.state;
    let (description, first) = (&state.schema()[component], state.get(id, component, 0)?);
    if description.setter == Setter::Single {
        return Some(values::to_data(&first));
    }
    let fields = description.fields.iter().enumerate();
    let values = fields.filter_map(|(at, it)| Some((&it.name[..], state.get(id, component, at)?)));
    Some(Data::record(values.map(|(name, value)| (name, values::to_data(&value)))))
}

pub(in crate::api) fn names(description: &Description) -> Vec<&str> {
    description.fields.iter().map(|field| &field.name[..]).collect()
}

/// Those of a component's fields that `options` names, by number.
pub(in crate::api) fn read_all(
    call: &mut Call,
    description: &Description,
    options: &Options,
) -> ScriptResult<Vec<(usize, Value)>> {
    let mut values = Vec::new();
    for (at, field) in description.fields.iter().enumerate() {
        let Some(given) = options.given(&field.name) else { continue };
        let place = |it: ScriptError| it.within(format_args!("option `{}`", field.name));
        match read(call, field, given).map_err(place)? {
            Value::List(none) if none.is_empty() && matches!(field.kind, Kind::OneOrMore(_)) => {}
            value => values.push((at, value)),
        }
    }
    Ok(values)
}

/// `false` unsets a field that may be unset.
pub(in crate::api) fn read(call: &mut Call, field: &Field, given: Given) -> ScriptResult<Value> {
    let plain = match field.kind {
        Kind::Bool => return given.read().map(Value::Bool),
        _ if field.is_optional && given.read() == Ok(false) => return Ok(Value::Nil),
        Kind::Number | Kind::Whole => {
            return given.read().map(|floptle_luau::Finite(it)| Value::Number(it));
        }
        Kind::Vector => return given.read().map(Value::Vector),
        Kind::Rotation => return given.read().map(|Quat(it)| Value::Rotation(it)),
        Kind::Rgb => return given.read().map(|Srgb(it)| Value::Color(it.extend(1.0))),
        Kind::Rgba => return crate::api::arguments::read_color(given).map(Value::Color),
        Kind::Buffer | Kind::Heights
            if let Some(buffer) = given.read::<mlua::Value>()?.as_buffer() =>
        {
            return Ok(Value::Buffer(Buffer::new(buffer.to_vec()).into()));
        }
        Kind::Heights if let Ok(file) = given.read::<&str>() => file.into(),
        Kind::Buffer | Kind::Heights => return Err(given.mismatch(&field.kind.phrase())),
        Kind::Text | Kind::Choice(_) | Kind::Picture | Kind::Shader | Kind::Model => {
            given.read::<&str>()?.into()
        }
        Kind::Params => values::from_data(given.read()?)?,
        Kind::List(_) => {
            Value::List(given.read::<Vec<Plain>>()?.into_iter().map(|it| it.0).collect())
        }
        Kind::OneOrMore(_) => given.read::<Plain>()?.0,
    };
    let names_files =
        [Kind::Picture, Kind::Shader, Kind::Model, Kind::Params, Kind::List(&Kind::Picture)];
    let asked_at = names_files.contains(&field.kind).then(|| call.location());
    Ok(call.world.coerce(field.kind, plain, &|| asked_at.clone().unwrap_or_default())?)
}

/// An item of a list, before its kind is known. It may be a list of items that are not.
struct Plain<const NESTS: bool = true>(Value);

impl FromScript<'_> for Plain<false> {
    fn from_script(given: Given<'_>) -> ScriptResult<Self> {
        match given.read::<f64>() {
            Ok(number) => Ok(Self(Value::Number(number))),
            Err(_) if given.type_name() == "table" => {
                Err(ScriptError::new("its lists nest too deep"))
            }
            Err(_) => Ok(Self(values::from_data(given.read()?)?)),
        }
    }
}

impl FromScript<'_> for Plain {
    fn from_script(given: Given<'_>) -> ScriptResult<Self> {
        if given.type_name() != "table" {
            return Ok(Self(values::from_data(given.read()?)?));
        }
        Ok(Self(Value::List(
            given.read::<Vec<Plain<false>>>()?.into_iter().map(|it| it.0).collect(),
        )))
    }
}
