//! Between a component's values and those that scripts and levels give.

use std::hint::black_box;

use floptle_fs::GamePath;
use floptle_luau::{Data, Location};
use floptle_sim::{Buffer, Error, Kind, Rgba, Value};
use glam::{DVec3, DVec4, Vec4};

use super::World;
use crate::FileKind;

pub(crate) const COLOR: &str = "a colour such as \"#ff8800\" or vec3(1, 0.5, 0)";

/// In sRGB, with its opacity last: `"#f80"`, `"#ff8800"` or `"#ff880080"`.
pub(crate) fn color_from_hex(text: &str) -> Result<DVec4, Error> {
    let digits = text.trim().trim_start_matches('#').chars().map(|digit| digit.to_digit(16));
    let digits =
        digits.collect::<Option<Vec<u32>>>().filter(|all| [3, 4, 6, 8].contains(&all.len()));
    let digits = digits.ok_or_else(|| format!("expected {COLOR}, got {text:?}"))?;
    let mut color = DVec4::ONE;
    for (index, channel) in digits.chunks(if digits.len() < 6 { 1 } else { 2 }).enumerate() {
        color[index] = f64::from(channel[0] * 16 + channel[channel.len() - 1]) / 255.0;
    }
    Ok(color)
}

pub(crate) fn color_from_vector(color: DVec3) -> DVec4 {
    color.clamp(DVec3::ZERO, DVec3::splat(100.0)).extend(1.0)
}

/// A table whose keys run from 1 is a list.
pub(crate) fn from_data(data: Data) -> Result<Value, Error> {
    Ok(match data {
        Data::Nil => Value::Nil,
        Data::Bool(value) => Value::Bool(value),
        Data::Number(number) => Value::Number(number),
        Data::Vector(vector) => Value::Vector(vector),
        Data::Text(bytes) => str::from_utf8(&bytes).map_err(|_| "expected UTF-8 text")?.into(),
        Data::Table(entries) if let Some(parts) = crate::data_bytes::as_rotation(&entries) => {
            Value::Rotation(glam::DQuat::from_array(parts))
        }
        Data::Table(mut entries) => {
            entries.retain(|(key, _)| key.is_key());
            if (1..).zip(&entries).all(|(at, entry)| entry.0 == Data::Number(f64::from(at))) {
                Value::List(
                    entries.into_iter().map(|it| from_data(it.1)).collect::<Result<_, _>>()?,
                )
            } else {
                let entries =
                    entries.into_iter().map(|it| Ok((from_data(it.0)?, from_data(it.1)?)));
                Value::Table(entries.collect::<Result<_, Error>>()?)
            }
        }
    })
}

/// A colour is a vector, unless it has an opacity.
pub(crate) fn to_data(value: &Value) -> Data {
    match value {
        // A getter that copied one would be a trap.
        Value::Nil | Value::Buffer(_) => Data::Nil,
        Value::Bool(value) => Data::Bool(*value),
        Value::Number(number) => Data::Number(*number),
        Value::Vector(vector) => Data::Vector(*vector),
        Value::Color(color) if color.w == 1.0 => Data::Vector(color.truncate()),
        Value::Color(color) => {
            let channels = color.to_array().map(|channel| (channel * 255.0).round() as u8);
            format!("#{:08x}", u32::from_be_bytes(channels))[..].into()
        }
        Value::Rotation(turn) => crate::data_bytes::rotation(turn.to_array()),
        Value::Text(text) => (**text).into(),
        Value::File(path) => path.as_str().into(),
        Value::List(items) => Data::list(items.iter().map(to_data)),
        Value::Table(entries) => {
            Data::Table(entries.iter().map(|(key, value)| (to_data(key), to_data(value))).collect())
        }
    }
}

type ReadHeights = fn(&mut World, &GamePath) -> Result<Value, Error>;

static FLOPTLE_PART_TERRAIN: Option<ReadHeights> = Some(|world, path| {
    if world.assets.loaders.kind_of(path) != FileKind::Other
        && path.extension().as_deref() != Some("png")
    {
        return Err(
            format!("{path} cannot be a height map; save it as a 16-bit greyscale PNG").into()
        );
    }
    let file = world.assets.read_now(path).map_err(Error::new)?;
    let samples =
        floptle_render::read_height_map(&file).map_err(|error| format!("{path}: {error}"))?;
    Ok(Value::Buffer(Buffer::Raster(samples).into()))
});

impl World {
    /// Takes a plain value as a field of this kind would, and starts to load any picture. What
    /// cannot be taken so is left for the field to refuse.
    pub(crate) fn coerce(
        &mut self,
        kind: Kind,
        value: Value,
        asked_at: &dyn Fn() -> Location,
    ) -> Result<Value, Error> {
        Ok(match (kind, value) {
            (Kind::Rgb | Kind::Rgba, Value::Text(text)) => Value::Color(color_from_hex(&text)?),
            (Kind::Rgb | Kind::Rgba, Value::Vector(color)) => {
                Value::Color(color_from_vector(color))
            }
            (Kind::Picture | Kind::Shader | Kind::Model, Value::Text(text)) => {
                let wanted = match kind {
                    Kind::Shader => FileKind::Shader,
                    Kind::Model => FileKind::Model,
                    _ => FileKind::Picture,
                };
                let path = self.assets.require(wanted, text.parse().map_err(Error::new)?)?;
                if !self.assets.keep(&path) {
                    self.assets.request(&path, &asked_at());
                }
                Value::File(path)
            }
            (Kind::Heights, Value::Text(text))
                if let Some(read) = black_box(&FLOPTLE_PART_TERRAIN) =>
            {
                read(self, &text.parse().map_err(Error::new)?)?
            }
            (Kind::Params, Value::List(none)) if none.is_empty() => Value::Table(Vec::new()),
            (Kind::Params, Value::Table(entries)) => {
                let entries = entries
                    .into_iter()
                    .map(|(name, value)| Ok((name, self.coerce_param(value, asked_at)?)));
                Value::Table(entries.collect::<Result<_, Error>>()?)
            }
            (Kind::List(item) | Kind::OneOrMore(item), Value::List(items)) => {
                let items = items.into_iter().map(|each| self.coerce(*item, each, asked_at));
                Value::List(items.collect::<Result<_, _>>()?)
            }
            (Kind::OneOrMore(item), one) => Value::List(vec![self.coerce(*item, one, asked_at)?]),
            (_, other) => other,
        })
    }

    /// A shader takes numbers as they are, so a colour is converted to linear light here.
    pub(crate) fn coerce_param(
        &mut self,
        value: Value,
        asked_at: &dyn Fn() -> Location,
    ) -> Result<Value, Error> {
        Ok(match value {
            Value::Text(text) if !text.contains('.') => {
                let light =
                    Vec4::from(Rgba(color_from_hex(&text)?).to_linear().to_array()).as_dvec4();
                match light.w == 1.0 {
                    true => Value::Vector(light.truncate()),
                    false => Value::List(light.to_array().map(Value::Number).into()),
                }
            }
            Value::Text(_) => self.coerce(Kind::Picture, value, asked_at)?,
            Value::List(items) => {
                let items = items.into_iter().map(|item| self.coerce_param(item, asked_at));
                Value::List(items.collect::<Result<_, _>>()?)
            }
            other => other,
        })
    }
}
