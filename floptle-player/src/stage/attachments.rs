//! Lists the nodes' lights, probes, decals, solids, sprites and particles, afresh for each frame.

use std::collections::BTreeMap;

use floptle_render::{Decal, Filter, Layer2d, Light, Light2d, LightKind, Scene, Solid, SolidShape};
use floptle_sim::components::{self, Particles, Sprite, SpriteLight};
use floptle_sim::{Change, Changes, Effect, Node, NodeId, State};
use glam::{DAffine3, DVec2, Vec2};

use super::emitters::Emitters;
use super::landscape::Landscape;
use super::library::{Library, picture_or_texture};
use super::objects::{Drawn, tint_of};
use crate::world::World;

#[derive(Default)]
pub(super) struct Attachments {
    /// The nodes that have any, by serial number. That is the order in which solids carve and
    /// level sprites overlap.
    nodes: BTreeMap<u64, NodeId>,
    /// The serial number of each of those, by its slot.
    serials: BTreeMap<usize, u64>,
    unlisted: Vec<Change>,
    pub(super) emitters: Emitters,
    /// Those that have a terrain or a scatter.
    pub(super) landscapes: Vec<NodeId>,
    /// How many times something has come that probes have not seen.
    pub(super) arrivals: u32,
}

impl Attachments {
    #[inline(always)]
    pub(super) fn note(&mut self, change: Change) {
        if change.what.any_of(Changes::STRUCTURE) {
            self.unlisted.push(change);
        }
    }

    /// Looks at the nodes that have been noted.
    pub(super) fn list(&mut self, state: &State) {
        for Change { slot, node: id, .. } in self.unlisted.drain(..) {
            let (node, old) = (id.and_then(|id| state.tree.get(id)), self.serials.remove(&slot));
            old.and_then(|old| self.nodes.remove(&old));
            let emitting = node.filter(|node| node.component::<Particles>().is_some());
            for serial in [old, node.map(|node| node.serial)].into_iter().flatten() {
                if emitting.is_none_or(|node| node.serial != serial) {
                    self.emitters.remove(serial);
                }
            }
            if let Some((id, node)) = id.zip(node).filter(|(_, node)| has_attachment(node)) {
                self.nodes.insert(node.serial, id);
                self.serials.insert(slot, node.serial);
            }
        }
    }

    pub(super) fn take_effect(&mut self, effect: Effect) {
        self.emitters.take(effect);
    }

    pub(super) fn advance_particles(&mut self, state: &State) {
        self.emitters.advance(state, self.nodes.values().copied());
    }

    pub(super) fn update(
        &mut self,
        scene: &mut Scene,
        library: &mut Library,
        world: &World,
        fraction: f64,
    ) {
        self.emitters.show_models(scene, &world.assets);
        let Scene { lights, decals, solids, emitters, layer_2d, environment, .. } = scene;
        self.landscapes.clear();
        lights.clear();
        environment.probes.clear();
        decals.clear();
        solids.clear();
        emitters.clear();
        layer_2d.sprites.clear();
        layer_2d.lights.clear();
        layer_2d.occluders.clear();

        for (&serial, &id) in &self.nodes {
            let (drawn, node) =
                (Drawn::of(&world.state, Some(id), fraction), &world.state.tree[id]);
            if Landscape::is_for(node) {
                self.landscapes.push(id);
            }
            if !drawn.is_visible {
                continue;
            }
            let matrix = drawn.matrix();
            lights.extend(node.component().map(|own| light(own).transformed(matrix)));
            layer_2d.lights.extend(node.component().map(|own| sprite_light(own, matrix)));
            environment
                .probes
                .extend(node.component().map(|own| probe(own, matrix, self.arrivals)));
            let layers = drawn.layers;
            decals.extend(node.component().and_then(|own: &components::Decal| {
                let image = own.image.as_ref().map(|path| library.image(path, &world.assets));
                let (scale, rotation, position) = matrix.to_scale_rotation_translation();
                (image != Some(None) && rotation.is_finite()).then(|| Decal {
                    position,
                    rotation: rotation.as_quat(),
                    size: (own.size * scale).as_vec3(),
                    image: image.flatten(),
                    color: tint_of(node),
                    roughness: own.roughness as f32,
                    unlit: own.unlit,
                    layers,
                    ..Decal::default()
                })
            }));
            solids.extend(
                node.component()
                    .and_then(|own| solid(own, matrix, node))
                    .map(|it| Solid { layers, ..it }),
            );
            emitters.extend(self.emitters.of_node(serial, library, &world.assets));
            node.component()
                .inspect(|sprite| add_sprite(layer_2d, sprite, (&drawn, node), library, world));
        }
        emitters.extend(self.emitters.orphans(library, &world.assets));
    }
}

fn has_attachment(node: &Node) -> bool {
    node.component::<components::Light>().is_some()
        || node.component::<SpriteLight>().is_some()
        || node.component::<components::Solid>().is_some()
        || node.component::<components::Probe>().is_some()
        || node.component::<components::Decal>().is_some()
        || node.component::<Sprite>().is_some()
        || node.component::<Particles>().is_some()
        || Landscape::is_for(node)
}

fn light(own: &components::Light) -> Light {
    let (range, outer_angle) = (own.range as f32, own.angle as f32);
    let inner_angle = outer_angle * (1.0 - own.softness as f32);
    let kind = match own.kind {
        components::LightKind::Sun => LightKind::Sun,
        components::LightKind::Point => LightKind::Point { range },
        components::LightKind::Spot => LightKind::Spot { range, inner_angle, outer_angle },
    };
    let (direction, intensity) = (own.direction.as_vec3(), own.intensity as f32);
    Light { kind, shadows: own.shadows, ..Light::sun(direction, own.color.to_linear(), intensity) }
}

fn probe(own: &components::Probe, matrix: &DAffine3, arrivals: u32) -> floptle_render::Probe {
    let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    let size = own.size * glam::DVec3::from(axes.map(|axis| axis.length()));
    floptle_render::Probe {
        heading: (-axes[0].z).atan2(axes[0].x) as f32,
        is_live: own.live,
        version: own.version.wrapping_add(arrivals << 16),
        ..floptle_render::Probe::new(matrix.translation, size.as_vec3())
    }
}

fn sprite_light(own: &SpriteLight, matrix: &DAffine3) -> Light2d {
    let (range, softness) = (own.range as f32, own.softness as f32);
    Light2d {
        position: matrix.translation.truncate(),
        color: own.color.to_linear(),
        range,
        softness,
    }
}

fn solid(own: &components::Solid, matrix: &DAffine3, node: &Node) -> Option<Solid> {
    let (scale, rotation, position) = matrix.to_scale_rotation_translation();
    let size = scale.abs().as_vec3();
    let shape = match own.shape {
        components::SolidShape::Sphere => SolidShape::Sphere { radius: 0.5 * size.x },
        components::SolidShape::Box => {
            SolidShape::Box { size, rounding: 0.05 * size.min_element() }
        }
        components::SolidShape::Capsule => {
            SolidShape::Capsule { height: 2.0 * size.y, radius: 0.5 * size.x }
        }
        components::SolidShape::Torus => {
            SolidShape::Torus { radius: 0.4 * size.x, thickness: 0.1 * size.y }
        }
    };
    (rotation.is_finite() && size.min_element() > 0.0).then(|| Solid {
        rotation: rotation.as_quat(),
        color: tint_of(node),
        blend: own.blend as f32,
        subtract: own.subtract,
        metallic: own.metallic as f32,
        roughness: own.roughness as f32,
        ..Solid::new(shape, position)
    })
}

/// A lone sprite is centred on its node. A grid's top left corner is.
fn add_sprite(
    layer: &mut Layer2d,
    sprite: &Sprite,
    (drawn, node): (&Drawn, &Node),
    library: &mut Library,
    world: &World,
) {
    let (image, matrix) =
        (sprite.image.as_ref().map(|path| library.image(path, &world.assets)), drawn.matrix());
    if image == Some(None) {
        return;
    }
    let (picture, texture) = picture_or_texture(image.flatten());
    let (right, up) = (matrix.x_axis.truncate(), matrix.y_axis.truncate());
    let upright = up.try_normalize().unwrap_or(DVec2::Y);
    let scale = Vec2::new(right.dot(-upright.perp()) as f32, up.length() as f32);
    let (size, columns, rows) =
        (DVec2::new(sprite.width, sprite.height), sprite.columns, sprite.rows);
    let plain = floptle_render::Sprite {
        picture,
        texture,
        shading: sprite
            .shader
            .as_ref()
            .and_then(|it| library.shading(&it.0, &sprite.params, &world.assets)),
        layers: drawn.layers,
        filter: if sprite.crisp { Filter::Nearest } else { Filter::Linear },
        size: size.as_vec2() * scale,
        rotation: DVec2::Y.angle_to(upright) as f32,
        color: tint_of(node),
        unlit: sprite.unlit,
        ..Default::default()
    };
    let cell = Vec2::ONE / Vec2::new(columns as f32, rows as f32);
    let is_mirrored = right.perp_dot(up) * size.x * size.y < 0.0;
    let mut add = |frame: u32, middle: DVec2, open_sides: [bool; 4]| {
        let Some(index) = frame.checked_sub(1) else { return };
        let corner = Vec2::new((index % columns) as f32, (index / columns) as f32) * cell;
        let at = |offset: DVec2| matrix.transform_point3(((middle + offset) * size).extend(0.0));
        layer.sprites.push(floptle_render::Sprite {
            region: [corner, corner + cell],
            position: at(DVec2::ZERO),
            ..plain.clone()
        });
        if sprite.blocks_light {
            let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]
                .map(|to| at(to.into()).truncate());
            for side in (0..4).filter(|&side| open_sides[side]) {
                let (from, to) = (corners[side], corners[(side + 1) % 4]);
                layer.occluders.push(if is_mirrored { [to, from] } else { [from, to] });
            }
        }
    };

    if sprite.tiles.is_empty() {
        add(sprite.frame_at(world.state.time.now), DVec2::ZERO, [true; 4]);
    }
    for (row, frames) in sprite.tiles.iter().enumerate() {
        for (column, &frame) in frames.iter().enumerate() {
            // Only the outline casts shadows, and each edge costs every pixel that a light reaches.
            let open_sides = [[1, 0], [0, 1], [-1, 0], [0, -1]].map(|[down, across]| {
                let frames = sprite.tiles.get(row.wrapping_add_signed(down));
                let beside =
                    frames.and_then(|frames| frames.get(column.wrapping_add_signed(across)));
                beside.is_none_or(|&frame| frame == 0)
            });
            add(frame, DVec2::new(column as f64 + 0.5, -(row as f64) - 0.5), open_sides);
        }
    }
}
