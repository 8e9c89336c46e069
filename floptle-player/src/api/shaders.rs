//! Shaders, as scripts give them to nodes, the sky and the finished picture.

use floptle_luau::{Options, ScriptError, ScriptResult, Value};
use floptle_render::ShaderKind;
use floptle_sim::components::{Material, Particles, Sprite};
use floptle_sim::{self as sim, ComponentId, Described, Field, FieldType, Kind, Params};
use glam::DVec3;

use super::Call;
use super::node::components;
use super::options::OptionsExt;
use crate::FileKind;
use crate::world::shaders::ShaderUse;
use crate::world::{Look, NodeId, values};

const MAX_EFFECTS: usize = 32;

/// The options of `graphics.set` that name shaders.
pub(super) fn set(call: &mut Call, options: &Options, look: &mut Look) -> ScriptResult<()> {
    own_shader(call, options, look)?;
    if let Some(given) = options.given("skyShader") {
        let read = (given.read() != Ok(false)).then(|| shader_use(call, given, ShaderKind::Sky));
        look.sky_shader = read.transpose().map_err(|error| error.within("skyShader"))?;
    }
    if let Some(given) = options.given("effects") {
        look.chain = chain(call, given).map_err(|error| error.within("effects"))?;
    }
    Ok(())
}

fn chain(call: &mut Call, given: Value) -> ScriptResult<Vec<ShaderUse>> {
    let items = match given.read()? {
        floptle_luau::Data::Bool(false) => Vec::new(),
        data => match values::from_data(data)? {
            sim::Value::List(items) if items.len() <= MAX_EFFECTS => items,
            _ => return Err(ScriptError::new("expected a list of up to 32 shaders")),
        },
    };
    items.into_iter().map(|item| from_value(call, item, ShaderKind::Effect)).collect()
}

fn shader_use(call: &mut Call, given: Value, kind: ShaderKind) -> ScriptResult<ShaderUse> {
    from_value(call, values::from_data(given.read()?)?, kind)
}

/// A file's name, or `{ shader, params }`.
fn from_value(call: &mut Call, given: sim::Value, kind: ShaderKind) -> ScriptResult<ShaderUse> {
    let wrong =
        || ScriptError::new("expected a shader's file, or a table of `shader` and `params`");
    let (mut file, mut params) = (sim::Value::Nil, sim::Value::Table(Vec::new()));
    match given {
        sim::Value::Table(entries) => {
            for (key, value) in entries {
                let slot = [("shader", &mut file), ("params", &mut params)]
                    .into_iter()
                    .find(|it| key == it.0.into());
                *slot.ok_or_else(wrong)?.1 = value;
            }
        }
        name => file = name,
    }
    let asked_at = call.location();
    let sim::Value::File(path) = call.world.coerce(Kind::Shader, file, &|| asked_at.clone())?
    else {
        return Err(wrong());
    };
    let params = call.world.coerce(Kind::Params, params, &|| asked_at.clone())?;
    Field::new::<Params>("params", "").check(&params)?;
    let given = ShaderUse { path, params: Params::from_value(params).unwrap_or_default() };
    call.world.check_shader_use(given.clone(), kind, || asked_at)?;
    Ok(given)
}

/// A vector, or a number for each of its parts.
struct ShaderParam(glam::Vec3);

impl floptle_luau::FromScript<'_> for ShaderParam {
    fn from_script(value: Value) -> ScriptResult<Self> {
        let vector = value.read::<DVec3>().map(|vector| vector.as_vec3());
        vector.or_else(|_| value.read().map(glam::Vec3::splat)).map(Self)
    }
}

fn own_shader(call: &mut Call, options: &Options, look: &mut Look) -> ScriptResult<()> {
    look.shader = options.file(call, "shader", FileKind::Shader, look.shader.take())?;
    if let Some(path) = look.shader.clone().filter(|_| options.given("shader").is_some()) {
        let (given, asked_at) = (ShaderUse { path, params: Params::default() }, call.location());
        call.world.check_shader_use(given, ShaderKind::Effect, || asked_at)?;
    }
    let Some(values) = options.or::<Option<Vec<ShaderParam>>>("shaderParams", None)? else {
        return Ok(());
    };
    if values.len() > look.shader_params.len() {
        return Err(ScriptError::new("shaderParams holds at most four numbers or vectors"));
    }
    for (param, value) in look.shader_params.iter_mut().zip(values) {
        *param = value.0.extend(0.0).into();
    }
    Ok(())
}

/// Checks the shader and the parameters among the `values` that a component is about to be given.
pub(super) fn check_fields(
    call: &mut Call,
    id: NodeId,
    component: ComponentId,
    values: &[(usize, sim::Value)],
) -> ScriptResult<()> {
    let (state, fields) = (&call.world.state, &call.world.state.schema()[component].fields);
    let given = |kind| values.iter().find(|it| fields[it.0].kind == kind).map(|it| it.1.clone());
    let (shader, params) = (given(Kind::Shader), given(Kind::Params));
    if shader.is_none() && params.is_none() {
        return Ok(());
    }
    let old = || state.get(id, component, fields.iter().position(|it| it.kind == Kind::Shader)?);
    let Some(sim::Value::File(path)) = shader.or_else(old) else { return Ok(()) };
    let given = ShaderUse { path, params: params.and_then(Params::from_value).unwrap_or_default() };
    let asked_at = call.world.assets.outcome(&given.path).is_none().then(|| call.location());
    Ok(call.world.check_shader_use(given, ShaderKind::Surface, || asked_at.unwrap_or_default())?)
}

/// `node:setParam`, for the first of the node's components that has a shader.
pub(super) fn set_param(call: &mut Call, id: NodeId) -> ScriptResult<()> {
    let (name, given): (&str, Value) = (call.arg("name")?, call.arg("value")?);
    let plain = match &*given.type_name() {
        "number" => sim::Value::Number(given.read()?),
        "vector" => sim::Value::Vector(given.read()?),
        _ => values::from_data(given.read()?)?,
    };
    let node = &call.world.state.tree[id];
    let shaded = [
        (Material::NAME, node.component().is_some_and(|it: &Material| it.shader.is_some())),
        (Sprite::NAME, node.component().is_some_and(|it: &Sprite| it.shader.is_some())),
        (Particles::NAME, node.component().is_some_and(|it: &Particles| it.shader.is_some())),
    ];
    let Some((component, _)) = shaded.into_iter().find(|it| it.1) else {
        return Err(ScriptError::new(
            "this node has no shader; give one to its material, sprite or particles",
        ));
    };
    if call.world.state.change_param(id, name, &plain) {
        return Ok(());
    }
    let (schema, asked_at) = (call.world.state.schema(), call.location());
    let component = schema.find(component)?;
    let field = schema[component].find("params")?;
    let value = call.world.coerce_param(plain, &|| asked_at.clone())?;
    components::apply(
        call,
        id,
        component,
        vec![(field, sim::Value::Table(vec![(name.into(), value)]))],
    )
}
