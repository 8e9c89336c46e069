//! Culls the cells of each scatter, and draws the batches that show.

use std::hint::black_box;

use super::writer::Writer;
use super::{Builder, Lists};
use crate::Layers;
use crate::scene::groups::Group;
use crate::scene::scatter::CellSphere;
use crate::store::Variant;

/// What a list takes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    /// Everything, with what is translucent set apart.
    Seen,
    All,
    Casters,
}

type Add = fn(&mut Builder, &mut Writer, Layers, Wanted);

static FLOPTLE_PART_SCATTER: Option<Add> = Some(add);

impl Builder {
    pub(super) fn add_scatters(&mut self, writer: &mut Writer, layers: Layers, wanted: Wanted) {
        if !writer.inputs.scene.scatters.is_empty() {
            black_box(&FLOPTLE_PART_SCATTER).inspect(|add| add(self, writer, layers, wanted));
        }
    }
}

fn add(builder: &mut Builder, writer: &mut Writer, layers: Layers, wanted: Wanted) {
    let (inputs, frustum, detail) = (writer.inputs, writer.frustum, writer.detail);
    let (scene, lens) = (inputs.scene, inputs.lens);
    for (slot, batches) in &scene.scatters {
        let (object, details) = (&scene.objects[*slot as usize], &scene.details[*slot as usize]);
        let is_wanted = match wanted {
            Wanted::Casters => object.casts_shadow && details.can_cast(),
            _ => details.opacity > 0.0 && details.viewer.is_none(),
        };
        if !(is_wanted && object.visible && object.layers.meets(layers)) {
            continue;
        }
        let (own, start) = (&inputs.groups[object.group as usize], writer.instances.len());
        let (center, radius) = inputs.sphere(own, *slot);
        let (reach, stretch) =
            (center.length() + radius, scene.records.items()[*slot as usize].stretch);
        let is_faded =
            wanted == Wanted::Seen && details.opacity < 1.0 && own.uses & Group::FADED != 0;
        let is_sorted = wanted == Wanted::Seen
            && (is_faded || own.parts.iter().any(|it| it.variant.is_translucent()));
        writer.scatter = slot | batches.size() << Lists::SLOT_BITS;

        let mut distance = |cell: &CellSphere| {
            let center = lens.relative(cell.center);
            let distance = if lens.orthographic {
                lens.half_size.y * 2.0
            } else {
                center.length() - cell.radius
            };
            frustum.touches(center, cell.radius + reach * cell.scale).then_some(distance)
        };
        batches.visit(&mut distance, &mut |cell, distance, batch| {
            let word =
                batch | detail.mark(lens, own, distance - reach * cell.scale, stretch * cell.scale);
            if is_sorted {
                builder.add_translucent(
                    writer,
                    object.group,
                    word,
                    is_faded,
                    Some(lens.distance(cell.center)),
                );
            }
            if !is_faded {
                writer.instances.push(word);
            }
        });
        let run = start..writer.instances.len();
        writer
            .add_parts(object.group, run, &mut builder.unsorted, &|variant| wanted.choose(variant));
    }
    writer.scatter = 0;
}

impl Wanted {
    /// How it draws a part that is not sorted, if it does.
    pub(super) fn choose(self, variant: Variant) -> Option<Variant> {
        match self {
            Self::Seen => (!variant.is_translucent()).then_some(variant),
            Self::All => Some(variant),
            Self::Casters => variant.casts_shadow().then(|| variant.both_faces()),
        }
    }
}
