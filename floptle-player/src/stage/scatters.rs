//! Gives the object of each node that has a scatter the rule that places its items.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use floptle_render::{Ground, ObjectId, Picture, Scatter, ScatterItem, ScatterSpot, Scene};
use floptle_sim::components::{Scatter as Settings, Terrain};
use floptle_sim::{Buffer, NodeId, OneOrMore};
use glam::{DAffine3, DVec2, DVec3, Quat, Vec3, Vec3Swizzles, Vec4};

use super::landscape::{Shower, Sight, ground};
use crate::Quality;

#[derive(Default)]
pub(super) struct Scatters(
    /// By their nodes' serial numbers.
    BTreeMap<u64, (ObjectId, Arc<Rule>)>,
);

/// All that decides a scatter's items. Places are in the node's own space unless said.
#[derive(Clone, PartialEq)]
struct Rule {
    own: Arc<Settings>,
    /// The node's. It enlarges each item, and leaves their places as they are.
    scale: DVec3,
    /// That of the sphere round the model.
    diameter: f64,
    quality: Quality,
    mask: Option<Arc<Picture>>,
    soil: Option<Soil>,
}

/// The terrain that a scatter stands on.
#[derive(Clone, PartialEq)]
struct Soil {
    ground: Ground,
    /// From the node's space to the terrain's, and back.
    inward: DAffine3,
    outward: DAffine3,
    /// What a height of the terrain's is multiplied by in the world, and then has added.
    to_world: [f64; 2],
}

impl Shower for Scatters {
    fn update(&mut self, scene: &mut Scene, sight: &Sight, nodes: &[NodeId]) {
        let mut old = std::mem::take(&mut self.0);
        for &id in nodes {
            let Some((object, rule)) = sight.objects.of(id).zip(Rule::of(sight, id)) else {
                continue;
            };
            let serial = sight.world.state.tree[id].serial;
            let rule = match old.remove(&serial).filter(|was| was.0 == object) {
                Some((_, was)) if *was == rule => was,
                was => {
                    let (edited, rule) =
                        (was.and_then(|was| rule.edits_since(&was.1)), Arc::new(rule));
                    match edited {
                        Some(areas) if areas.is_empty() || rule.own.points.is_some() => {}
                        Some(areas) => scene.change_scatter(object, rule.scatter(), &areas),
                        None => scene.set_scatter(object, rule.scatter()),
                    }
                    rule
                }
            };
            self.0.insert(serial, (object, rule));
        }
        old.into_values().for_each(|(object, _)| scene.clear_scatter(object));
        scene.update_scatters(sight.cameras);
    }
}

impl Rule {
    fn of(sight: &Sight, id: NodeId) -> Option<Self> {
        let (tree, assets) = (&sight.world.state.tree, &sight.world.assets);
        let (node, own) = (&tree[id], tree[id].shared_component::<Settings>()?);
        let holder =
            tree.lineage(id).take(2).find_map(|it| Some((it, tree[it].component::<Terrain>()?)));
        let soil = holder.filter(|_| own.points.is_none()).map(|(holder, terrain)| {
            let inward = if holder == id { DAffine3::IDENTITY } else { node.motion.get().matrix() };
            let world =
                Some(tree.world_matrix(holder)).filter(|_| own.lowest.or(own.highest).is_some());
            let to_world = world.map_or([1.0, 0.0], |world| [world.y_axis.y, world.translation.y]);
            Soil { ground: ground(terrain, assets), inward, outward: inward.inverse(), to_world }
        });
        Some(Self {
            scale: node.motion.get().scale,
            diameter: f64::from(node.model.as_ref()?.model.bounds().radius()) * 2.0,
            quality: sight.world.app.quality,
            mask: own.mask.as_ref().and_then(|path| assets.picture(path)),
            soil,
            own,
        })
    }

    /// Where its items may differ from an old rule's, if only the ground has changed.
    fn edits_since(&self, old: &Self) -> Option<Vec<[DVec2; 2]>> {
        let (soil, was) = self.soil.as_ref().zip(old.soil.as_ref())?;
        let undone = Self {
            soil: Some(Soil { ground: was.ground.clone(), ..soil.clone() }),
            ..self.clone()
        };
        let area = |[columns, rows]: [Range<u32>; 2]| {
            let corners =
                [columns.start, columns.end].map(|x| [rows.start, rows.end].map(|z| [x, z]));
            let places = corners
                .as_flattened()
                .iter()
                .map(|&at| soil.outward.transform_point3(soil.ground.field.point(at)).xz());
            places.fold([DVec2::MAX, DVec2::MIN], |[low, high], place| {
                [low.min(place), high.max(place)]
            })
        };
        (undone == *old)
            .then(|| soil.ground.differences(&was.ground).into_iter().map(area).collect())
    }

    /// The rectangle that it covers.
    fn size(&self) -> DVec2 {
        let terrain = self.soil.as_ref().map(|soil| soil.ground.field.size);
        let size = self.own.size.or(terrain).map_or(DVec2::splat(100.0), |size| size.xz());
        (size / self.scale.xz()).abs()
    }

    fn scatter(self: &Arc<Self>) -> Scatter {
        let (own, rule) = (&self.own, Arc::clone(self));
        let largest =
            own.scales.0.iter().copied().fold(0.0, f64::max) * self.scale.abs().max_element();
        let far = own.far.unwrap_or(150.0 * self.diameter * largest) as f32;
        let mut near =
            own.near.map_or(far / 4.0, |near| near as f32) * [0.5, 0.7, 1.0][self.quality as usize];
        if let Some(Buffer::Bytes(bytes, _)) = &own.points {
            let (bytes, stride) = (Arc::clone(bytes), own.stride as usize * 4);
            let count = (bytes.len() / stride) as u32;
            let item = move |at: u32| rule.given(at, &bytes[at as usize * stride..][..stride]);
            return Scatter::of_items(count, item).within(near, far);
        }
        // Rather than hold more than a device can, it starts to thin sooner.
        let most = Scatter::MAX_ITEMS as f64 / 3.0;
        let all = own.density * (self.size() * self.scale.xz()).element_product().abs();
        while all > most && Scatter::items_held(own.density, near, far) > most && near > 1e-3 {
            near *= 0.9;
        }
        let density = own.density * self.scale.xz().element_product().abs();
        Scatter::by_rule(self.size(), density, own.seed, move |spot| rule.grown(spot))
            .within(near, far)
    }

    /// An item whose turn, scale and colour are left to chance.
    fn varied(
        &self,
        position: DVec3,
        normal: Vec3,
        ScatterSpot { place, random, .. }: ScatterSpot,
    ) -> ScatterItem {
        let (own, [turn, scale, shade, _]) = (&self.own, random);
        let mut rotation = Quat::from_rotation_y((turn * 2.0 - 1.0) * own.turn as f32);
        if own.tilt > 0.0 {
            let [heading, lean, ..] = ScatterSpot::new(place, turn.to_bits().into()).random;
            let axis = glam::Vec2::from_angle(heading * std::f32::consts::TAU);
            rotation =
                Quat::from_axis_angle(Vec3::new(axis.x, 0.0, axis.y), lean * own.tilt as f32)
                    * rotation;
        }
        if own.align > 0.0 {
            rotation = Quat::from_rotation_arc(
                Vec3::Y,
                Vec3::Y.lerp(normal, own.align as f32).normalize_or(Vec3::Y),
            ) * rotation;
        }
        let shade = if own.colors.0.len() > 1 {
            shade * 0.3 + self.patchiness(place, 1) * 0.7
        } else {
            0.0
        };
        let tint =
            along(&own.colors, shade, |it| Vec4::from(it.to_linear().to_array())).to_array().into();
        ScatterItem {
            position,
            rotation,
            scale: along(&own.scales, scale, |&it| Vec4::splat(it as f32)).x,
            tint,
        }
    }

    /// Smooth noise from 0 to 1, whose patches are some items wide.
    fn patchiness(&self, place: DVec2, kind: u64) -> f32 {
        let gap = (self.own.density.max(1e-9).sqrt().recip() / self.scale.x.abs())
            .min(self.size().max_element());
        let at = place / (self.diameter * 6.0).max(gap * 6.0);
        let (cell, within) = (at.floor().as_i64vec2(), at.fract_gl().as_vec2());
        let [a, b, c, d] = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[right, down]| {
            let corner = ((cell.x.wrapping_add(right)) << 24 ^ cell.y.wrapping_add(down)) as u64;
            ScatterSpot::new(place, corner ^ (u64::from(self.own.seed) * 2 + kind) << 48).random[0]
        });
        let ease = within * within * (3.0 - 2.0 * within);
        let [near, far] = [a + (b - a) * ease.x, c + (d - c) * ease.x];
        near + (far - near) * ease.y
    }

    /// One of the `points`.
    fn given(&self, at: u32, bytes: &[u8]) -> ScatterItem {
        let number = |at: usize| bytes.as_chunks().0.get(at).copied().map(f32::from_le_bytes);
        let position =
            Vec3::from([0, 1, 2].map(|at| number(at).unwrap_or(0.0))).as_dvec3() / self.scale;
        let spot = ScatterSpot::new(position.xz(), u64::from(at) | u64::from(self.own.seed) << 32);
        let mut item = self.varied(position, Vec3::Y, spot);
        if let Some((turn, scale)) = number(3).zip(number(4)) {
            (item.rotation, item.scale) = (Quat::from_rotation_y(turn), scale);
        }
        if let [Some(r), Some(g), Some(b)] = [5, 6, 7].map(number) {
            item.tint = floptle_render::Color::srgb(r, g, b);
        }
        item
    }

    /// What the rule puts at a spot.
    fn grown(&self, spot: ScatterSpot) -> Option<ScatterItem> {
        let (own, mut chance) = (&self.own, 1.0);
        if own.mask.is_some() {
            let (mask, at) = (self.mask.as_ref()?, spot.place / self.size() + 0.5);
            let [x, y] = [(at.x, mask.width()), (at.y, mask.height())]
                .map(|(at, side)| ((at * f64::from(side)) as u32).min(side - 1));
            let [r, g, b, a] = mask.pixel(x, y).map(|it| f32::from(it) / 255.0);
            chance *= r.max(g).max(b) * a;
        }
        if own.clumping > 0.0 {
            let inside = ((self.patchiness(spot.place, 0) - 0.45) * 5.0).clamp(0.0, 1.0);
            chance *= 1.0 + (inside - 1.0) * own.clumping as f32;
        }
        let (mut position, mut normal) = (DVec3::new(spot.place.x, 0.0, spot.place.y), DVec3::Y);
        if let Some(Soil { ground, inward, outward, to_world }) =
            self.soil.as_ref().filter(|_| spot.random[3] < chance)
        {
            let within = inward.transform_point3(position);
            let (height, up) = ground.field.surface_at(within.xz())?;
            let above = height * to_world[0] + to_world[1];
            if own.slope_limit.is_some_and(|limit| up.y < libm::cos(limit))
                || own.lowest.is_some_and(|lowest| above < lowest)
                || own.highest.is_some_and(|highest| above > highest)
            {
                return None;
            }
            // As the terrain's shader does, this sharpens the edge of a layer.
            chance *= own
                .layer
                .map_or(1.0, |layer| ground.shares_at(within.xz())[layer as usize - 1] * 3.0 - 1.2)
                .min(1.0);
            position = outward.transform_point3(within.with_y(height));
            normal = (inward.matrix3.transpose() * up).normalize_or(DVec3::Y);
        }
        (spot.random[3] < chance).then(|| self.varied(position, normal.as_vec3(), spot))
    }
}

/// What lies `share` of the way along a list.
fn along<T>(OneOrMore(all): &OneOrMore<T>, share: f32, value: impl Fn(&T) -> Vec4) -> Vec4 {
    let at = share * (all.len() - 1) as f32;
    let [from, to] = [at as usize, at as usize + 1].map(|at| value(&all[at.min(all.len() - 1)]));
    from.lerp(to, at.fract())
}
