//! Lights, particles, sprites and solids. Each setter takes a table, or `false` to remove.

use floptle_luau::{Finite, Options, ScriptError, ScriptResult, Value};
use floptle_render::{Color, Emitter, Light, Light2d, LightKind, Solid, SolidShape};
use glam::{DVec2, DVec3, Vec2, Vec3};

use crate::FileKind;
use crate::api::Call;
use crate::api::arguments::Rgba;
use crate::api::options::{OptionsExt, POSITIVE, SHARE};
use crate::world::{NodeId, Particles, Sprite};

const MAX_TILES: usize = 1_000_000;

pub(super) fn light(call: &mut Call, id: NodeId, value: Value) -> ScriptResult<()> {
    let attachments = call.world.attachments_mut(id);
    let Some(own) = value.switch(&["kind", "color", "intensity", "range", "angle"])? else {
        attachments.light = None;
        return Ok(());
    };
    let usual = Light { direction: Vec3::Z, ..Light::point(DVec3::ZERO, Color::WHITE, 1.0, 20.0) };
    let old = attachments.light.unwrap_or(usual);
    let (range, angle) = match old.kind {
        LightKind::Spot { range, outer_angle, .. } => (range, outer_angle),
        LightKind::Point { range } => (range, 0.5),
        LightKind::Sun => (20.0, 0.5),
    };
    let range = own.single("range", POSITIVE, range)?;
    let outer_angle = own.single("angle", 0.01..=1.57, angle)?;
    let spot = LightKind::Spot { range, inner_angle: outer_angle * 0.75, outer_angle };
    let kinds = [("sun", LightKind::Sun), ("point", LightKind::Point { range }), ("spot", spot)];
    let same = kinds
        .iter()
        .find(|(_, kind)| std::mem::discriminant(kind) == std::mem::discriminant(&old.kind));
    attachments.light = Some(Light {
        kind: own.choice("kind", &kinds, same.map_or(old.kind, |same| same.1))?,
        color: own.color("color", old.color)?,
        intensity: own.single("intensity", POSITIVE, old.intensity)?,
        ..old
    });
    Ok(())
}

pub(super) fn sprite_light(call: &mut Call, id: NodeId, value: Value) -> ScriptResult<()> {
    let light = &mut call.world.attachments_mut(id).light_2d;
    let old = light.unwrap_or(Light2d {
        position: DVec2::ZERO,
        color: Color::WHITE,
        range: 5.0,
        softness: 0.1,
    });
    let adjust = |own: Options| -> ScriptResult<_> {
        let (range, softness) = (
            own.single("range", POSITIVE, old.range)?,
            own.single("softness", POSITIVE, old.softness)?,
        );
        Ok(Light2d { color: own.color("color", old.color)?, range, softness, ..old })
    };
    *light = value.switch(&["color", "range", "softness"])?.map(adjust).transpose()?;
    Ok(())
}

pub(super) fn solid(call: &mut Call, id: NodeId, value: Value) -> ScriptResult<()> {
    let solid = &mut call.world.attachments_mut(id).solid;
    let old = solid.unwrap_or(Solid::new(SolidShape::Sphere { radius: 0.5 }, DVec3::ZERO));
    // Each is one unit across, as the meshes of the same names are, and takes its node's scale.
    let shapes = [
        ("sphere", SolidShape::Sphere { radius: 0.5 }),
        ("box", SolidShape::Box { size: Vec3::ONE, rounding: 0.05 }),
        ("capsule", SolidShape::Capsule { height: 2.0, radius: 0.5 }),
        ("torus", SolidShape::Torus { radius: 0.4, thickness: 0.1 }),
    ];
    let adjust = |own: Options| -> ScriptResult<_> {
        Ok(Solid {
            shape: own.choice("shape", &shapes, old.shape)?,
            blend: own.single("blend", POSITIVE, old.blend)?,
            subtract: own.or("subtract", old.subtract)?,
            metallic: own.single("metallic", SHARE, old.metallic)?,
            roughness: own.single("roughness", SHARE, old.roughness)?,
            ..old
        })
    };
    let keys = ["shape", "blend", "subtract", "metallic", "roughness"];
    *solid = value.switch(&keys)?.map(adjust).transpose()?;
    Ok(())
}

pub(super) fn particles(call: &mut Call, id: NodeId, value: Value) -> ScriptResult<()> {
    let keys = [
        "rate",
        "burst",
        "radius",
        "direction",
        "spread",
        "speed",
        "life",
        "gravity",
        "drag",
        "spin",
        "colors",
        "sizes",
        "image",
        "additive",
    ];
    let Some(own) = value.switch(&keys)? else {
        call.world.attachments_mut(id).particles = None;
        return Ok(());
    };
    let seed = call.world.tree[id].serial << 32;
    let mut new = call.world.attachments_mut(id).particles.clone().unwrap_or_else(|| {
        let mut emitter =
            Emitter { particles: floptle_render::Particles::seeded(seed), ..Emitter::default() };
        emitter.rate = if own.given("burst").is_some() { 0.0 } else { emitter.rate };
        Particles { emitter, picture: None, direction: DVec3::Y, burst: 0 }
    });
    new.picture = own.file(call, "image", FileKind::Picture, new.picture)?;
    new.direction = own.or("direction", new.direction)?;
    new.burst += own.number("burst", 0.0..=65_536.0, 0.0)? as usize;

    let emitter = &mut new.emitter;
    emitter.rate = own.single("rate", POSITIVE, emitter.rate)?;
    emitter.radius = own.single("radius", POSITIVE, emitter.radius)?;
    emitter.spread = own.single("spread", 0.0..=7.0, emitter.spread)?;
    emitter.drag = own.single("drag", POSITIVE, emitter.drag)?;
    emitter.spin = own.single("spin", POSITIVE, emitter.spin)?;
    emitter.gravity = own.or("gravity", emitter.gravity.as_dvec3())?.as_vec3();
    emitter.additive = own.or("additive", emitter.additive)?;
    for (key, pair) in [("speed", &mut emitter.speed), ("life", &mut emitter.lifetime)] {
        let given = one_or_more::<f32>(&own, key)?;
        *pair = given.map_or(*pair, |given| [given[0], given[given.len() - 1]]);
    }
    if let Some(sizes) = one_or_more(&own, "sizes")? {
        emitter.sizes = sizes;
    }
    if let Some(colors) = one_or_more::<Rgba>(&own, "colors")? {
        emitter.colors = colors.into_iter().map(|color| color.0).collect();
    }
    call.world.attachments_mut(id).particles = Some(new);
    Ok(())
}

/// A value, or a list of at least one.
fn one_or_more<T: for<'a> floptle_luau::FromScript<'a>>(
    own: &Options,
    key: &str,
) -> ScriptResult<Option<Vec<T>>> {
    match own.given(key) {
        Some(value) if value.type_name() == "table" => {
            Ok(Some(own.get::<Vec<T>>(key)?).filter(|all| !all.is_empty()))
        }
        _ => Ok(own.get::<Option<T>>(key)?.map(|one| vec![one])),
    }
}

pub(super) fn sprite(call: &mut Call, id: NodeId, value: Value) -> ScriptResult<()> {
    let keys = [
        "image",
        "width",
        "height",
        "columns",
        "rows",
        "frames",
        "fps",
        "loop",
        "tiles",
        "crisp",
        "unlit",
        "blocksLight",
    ];
    let Some(own) = value.switch(&keys)? else {
        call.world.attachments_mut(id).sprite = None;
        return Ok(());
    };
    let old = call.world.attachments_mut(id).sprite.clone().unwrap_or_default();
    let frames = one_or_more(&own, "frames")?.filter(|frames| *frames != old.frames);
    let count = |key, old: u32| own.number(key, 1.0..=4096.0, old.into()).map(|count| count as u32);
    let new = Sprite {
        size: Vec2::new(
            own.single("width", POSITIVE, old.size.x)?,
            own.single("height", POSITIVE, old.size.y)?,
        ),
        sheet: [count("columns", old.sheet[0])?, count("rows", old.sheet[1])?],
        began: if frames.is_some() { call.world.time.now } else { old.began },
        frames: frames.unwrap_or(old.frames),
        frames_per_second: own.number("fps", 0.0..=1000.0, old.frames_per_second)?,
        is_looped: own.or("loop", old.is_looped)?,
        tiles: own.or("tiles", old.tiles)?,
        is_crisp: own.or("crisp", old.is_crisp)?,
        is_unlit: own.or("unlit", old.is_unlit)?,
        blocks_light: own.or("blocksLight", old.blocks_light)?,
        picture: own.file(call, "image", FileKind::Picture, old.picture)?,
    };
    let last = new.sheet[0] * new.sheet[1];
    if let Some(frame) =
        new.frames.iter().chain(new.tiles.iter().flatten()).find(|&&frame| frame > last)
    {
        return Err(ScriptError::new(format_args!(
            "there is no frame {frame} in a sheet of {last}; set columns and rows"
        )));
    } else if new.tiles.iter().map(Vec::len).sum::<usize>() > MAX_TILES {
        return Err(ScriptError::new("a grid may have only a million tiles"));
    }
    call.world.attachments_mut(id).sprite = Some(new);
    Ok(())
}

pub(super) fn set_tile(call: &mut Call, id: NodeId) -> ScriptResult<()> {
    let (Finite(column), Finite(row), frame) =
        (call.arg("column")?, call.arg("row")?, call.arg("frame")?);
    let sprite = call.world.attachments_mut(id).sprite.as_mut();
    let sprite = sprite
        .filter(|sprite| frame <= sprite.sheet[0] * sprite.sheet[1] && column.min(row) >= 1.0);
    let tile = sprite
        .and_then(|sprite| sprite.tiles.get_mut(row as usize - 1)?.get_mut(column as usize - 1));
    *tile.ok_or_else(|| {
        ScriptError::new("this node's sprite has no such tile, or no such frame")
    })? = frame;
    Ok(())
}
