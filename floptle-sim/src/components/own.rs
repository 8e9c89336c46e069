//! The fields that every node has, described as a component's are.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use crate::{Described, Description, FieldType, Node, Rgb, Setter, Value, component};

component! {
    /// What every node has.
    struct Own("node") {
        /// What `find` knows it by.
        name: Arc<str> = "".into(),
        /// What `scene.tagged` and `hasTag` know it by.
        tags: Vec<Arc<str>> = Vec::new(),
        /// Its place within its parent.
        pos: DVec3 = DVec3::ZERO,
        /// Its turn within its parent.
        rotation: DQuat = DQuat::IDENTITY,
        /// The same turn, about x, y and z.
        angles: DVec3 = DVec3::ZERO,
        /// Its size within its parent.
        scale: DVec3 = DVec3::ONE,
        /// Multiplies the colour of its own model, sprite or solid.
        color: Rgb = Rgb(DVec3::ONE),
        /// Multiplies the opacity of those, and is held from 0 to 1.
        opacity: f64 = 1.0,
        /// False hides it and its children.
        visible: bool = true,
        /// Whether it casts a shadow.
        shadow: bool = true,
    }
}

pub(crate) const ROTATION: usize = 3;
pub(crate) const ANGLES: usize = 4;

/// Which part of a node's place a field is, if any.
pub(crate) fn part_of_place(field: usize) -> Option<crate::Written> {
    match field {
        2 => Some(crate::Written::POS),
        ROTATION | ANGLES => Some(crate::Written::ROTATION),
        5 => Some(crate::Written::SCALE),
        _ => None,
    }
}

pub(crate) fn description() -> Description {
    let (mut fields, default) = (Own::fields(), Own::default());
    fields.iter_mut().enumerate().for_each(|(at, field)| field.default = default.get(at));
    let (name, about) = (Own::NAME, Own::ABOUT.trim());
    Description { name, about, fields, setter: Setter::Merge, default: None }
}

pub(crate) fn get(node: &Node, field: usize) -> Value {
    let at = node.motion.get();
    match field {
        0 => node.name.to_value(),
        1 => Value::List(node.tags().map(Value::from).collect()),
        2 => at.pos.to_value(),
        3 => at.rotation.to_value(),
        4 => node.motion.angles().to_value(),
        5 => at.scale.to_value(),
        6 => Rgb(node.color).to_value(),
        7 => node.opacity.to_value(),
        8 => node.is_visible.to_value(),
        _ => node.casts_shadow.to_value(),
    }
}

pub(crate) fn set(node: &mut Node, field: usize, value: Value, tick: u64) {
    match (field, value) {
        (0, Value::Text(name)) => node.name = name,
        (1, tags) => node.replace_tags(Vec::from_value(tags).unwrap_or_default()),
        (2, Value::Vector(pos)) => node.motion.set_pos(pos, tick),
        (3, Value::Rotation(rotation)) => node.motion.set_rotation(rotation, tick),
        (4, Value::Vector(angles)) => node.motion.set_angles(angles, tick),
        (5, Value::Vector(scale)) => node.motion.set_scale(scale, tick),
        (6, Value::Color(color)) => node.color = color.truncate(),
        (7, Value::Number(opacity)) => node.opacity = opacity.clamp(0.0, 1.0),
        (8, Value::Bool(is_visible)) => node.is_visible = is_visible,
        (9, Value::Bool(casts_shadow)) => node.casts_shadow = casts_shadow,
        _ => {}
    }
}
