//! Overlaps, shape casts, all hits along a ray, contacts and the spring arm.

use floptle_luau::{Record, ScriptResult};
use floptle_sim::components::{BodyKind, ColliderShape};
use floptle_sim::physics::{Filter, SpringArm, Volume};
use glam::{DQuat, DVec3};

use super::filter::Wanted;
use super::{Part, way};
use crate::api::options::{OptionsExt, POSITIVE};
use crate::api::quat::Quat;
use crate::api::{Call, Class, Library};
use crate::world::NodeId;

pub(super) const PART: Part = Part { add_functions, add_methods, add_classes: |_| Ok(()) };

const SHAPES: &[(&str, ColliderShape)] = &[
    ("sphere", ColliderShape::Sphere),
    ("box", ColliderShape::Box),
    ("capsule", ColliderShape::Capsule),
    ("cylinder", ColliderShape::Cylinder),
];

fn add_functions(library: Library) -> Library {
    library
        .function("raycastAll", |call| {
            let (from, (direction, reach)) = (call.arg("from")?, way(call)?);
            let wanted = Wanted::of_argument(call)?;
            let hits = call.world.state.raycast_all(from, direction, reach, &wanted.filter())?;
            let keys = &[c"node", c"point", c"normal", c"distance"];
            Ok(Vec::from_iter(
                hits.into_iter()
                    .map(|it| Record(keys, (it.node, it.point, it.normal, it.distance))),
            ))
        })
        .function("overlap", |call| {
            let (volume, wanted) = volume(call)?;
            Ok(call.world.state.overlap(&volume, &wanted.filter())?)
        })
        .function("shapecast", |call| {
            let ((volume, wanted), (direction, reach)) = (volume(call)?, way(call)?);
            let hit = call.world.state.shapecast(&volume, direction, reach, &wanted.filter())?;
            Ok(hit.map(|hit| (hit.node, hit.point, hit.normal, hit.distance)))
        })
        .function("springArm", spring_arm)
}

fn add_methods(class: Class<NodeId>) -> Class<NodeId> {
    class
        .method("contacts", |call, id| {
            let (contacts, keys) =
                (call.world.state.contacts(id)?, &[c"node", c"point", c"normal", c"impulse"]);
            Ok(Vec::from_iter(
                contacts
                    .into_iter()
                    .map(|it| Record(keys, (it.node, it.point, it.normal, it.impulse))),
            ))
        })
        .method("contactWith", |call, id| {
            let (other, mut contacts) =
                (call.arg::<NodeId>("other")?, call.world.state.contacts(id)?);
            contacts.retain(|it| it.node == other);
            let impulse: f64 = contacts.iter().map(|it| it.impulse).sum();
            Ok(contacts.first().map(|hardest| (hardest.point, hardest.normal, impulse)))
        })
}

fn volume(call: &mut Call) -> ScriptResult<(Volume, Wanted)> {
    let own = call
        .options(&["shape", "pos", "size", "layers", "ignore", "rotation", "kinds", "triggers"])?;
    let volume = Volume {
        shape: own.choice("shape", SHAPES, ColliderShape::Box)?,
        size: own.or("size", DVec3::ONE)?,
        pos: own.get("pos")?,
        rotation: own.or("rotation", Quat(DQuat::IDENTITY))?.0,
    };
    Ok((volume, Wanted::of_options(call, &own)?))
}

fn spring_arm(call: &mut Call) -> ScriptResult<f64> {
    let (node, pivot) = (call.arg("node")?, call.arg("pivot")?);
    let own =
        call.options(&["length", "radius", "speed", "layers", "ignore", "kinds", "triggers"])?;
    let arm = SpringArm {
        pivot,
        length: own.number("length", POSITIVE, 5.0)?,
        radius: own.number("radius", 0.0..=1e3, 0.2)?,
        speed: own.number("speed", POSITIVE, 2.0)?,
    };
    let wanted = Wanted::of_options(call, &own)?;
    let mut filter = Filter { carried: false, ..wanted.filter() };
    if filter.kinds.is_empty() {
        filter.kinds = &[BodyKind::Static, BodyKind::Kinematic];
    }
    Ok(call.world.state.spring_arm(node, &arm, &filter)?)
}
