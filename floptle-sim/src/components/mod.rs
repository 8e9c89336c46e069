//! The built-in components, a file each.

mod billboard;
mod body;
mod decal;
mod hidden;
mod layer;
mod lens;
mod light;
mod material;
mod mesh;
mod nav;
mod outline;
pub(crate) mod own;
mod part;
mod particles;
mod probe;
mod scatter;
mod solid;
mod sprite;
mod sprite_light;
mod terrain;
mod vehicle;
mod view;
mod view_model;

use std::ops::RangeInclusive;

pub use billboard::Billboard;
pub use body::{Body, BodyKind, ColliderShape, Lock};
pub use decal::Decal;
pub use hidden::Hidden;
pub use layer::Layer;
pub use lens::Lens;
pub use light::{Light, LightKind};
pub use material::Material;
pub use mesh::Mesh;
pub use nav::{Agent, NavArea, NavLink, NavObstacle};
pub use outline::Outline;
pub use part::Part;
pub use particles::Particles;
pub use probe::Probe;
pub use scatter::Scatter;
pub use solid::{Solid, SolidShape};
pub use sprite::Sprite;
pub use sprite_light::SpriteLight;
pub use terrain::Terrain;
pub use vehicle::{Vehicle, Wheel};
pub use view::View;
pub use view_model::ViewModel;

use crate::{Described, Description, Schema};

/// For sizes and distances.
const POSITIVE: RangeInclusive<f64> = 0.0..=1e6;
const SHARE: RangeInclusive<f64> = 0.0..=1.0;

type Gate = Option<fn() -> Description>;

static FLOPTLE_PART_DECALS: Gate = Some(Schema::describe::<Decal>);
static FLOPTLE_PART_SCATTER: Gate = Some(Schema::describe::<Scatter>);
static FLOPTLE_PART_SKY: Gate = Some(Schema::describe::<Probe>);
static FLOPTLE_PART_SOLIDS: Gate = Some(Schema::describe::<Solid>);
static FLOPTLE_PART_TERRAIN: Gate = Some(Schema::describe::<Terrain>);

/// A node is given its components in this order, so a body comes after the mesh that shapes it.
pub(crate) fn add_built_in(schema: &mut Schema) {
    schema.add_built_in::<Mesh>();
    schema.add_built_in::<Material>();
    schema.add_built_in::<Hidden>();
    schema.add_built_in::<Outline>();
    schema.add_built_in::<Light>();
    schema.add_built_in::<Particles>();
    schema.add_part(Solid::NAME, &FLOPTLE_PART_SOLIDS);
    schema.add_built_in::<Sprite>();
    schema.add_built_in::<SpriteLight>();
    schema.add_built_in::<Lens>();
    schema.add_part(Terrain::NAME, &FLOPTLE_PART_TERRAIN);
    schema.add_part(Scatter::NAME, &FLOPTLE_PART_SCATTER);
    schema.add_built_in::<Body>();
    schema.add_built_in::<Vehicle>();
    schema.add_built_in::<Wheel>();
    schema.add_built_in::<Agent>();
    schema.add_built_in::<NavObstacle>();
    schema.add_built_in::<NavArea>();
    schema.add_built_in::<NavLink>();
    schema.add_built_in::<Part>();
    schema.add_built_in::<Layer>();
    schema.add_built_in::<View>();
    schema.add_built_in::<ViewModel>();
    schema.add_part(Probe::NAME, &FLOPTLE_PART_SKY);
    schema.add_part(Decal::NAME, &FLOPTLE_PART_DECALS);
    schema.add_built_in::<Billboard>();
}
