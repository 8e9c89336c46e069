//! Keeps one of the renderer's terrains for each node that has one.

use std::collections::BTreeMap;

use floptle_render::{Color, Layers, Scene, Terrain};
use floptle_sim::NodeId;

use super::landscape::{Shower, Sight, ground};
use super::objects::{Drawn, tint_of};

#[derive(Default)]
pub(super) struct Terrains(
    /// By their nodes' serial numbers.
    BTreeMap<u64, Shown>,
);

struct Shown {
    terrain: Terrain,
    /// What its patches were last given: their tint, whether they show and cast a shadow, and their layers.
    look: Option<(Color, bool, bool, Layers)>,
}

impl Shower for Terrains {
    fn update(&mut self, scene: &mut Scene, sight: &Sight, nodes: &[NodeId]) {
        let (state, mut old) = (&sight.world.state, std::mem::take(&mut self.0));
        for (id, node) in nodes.iter().map(|&id| (id, &state.tree[id])) {
            let Some(ground) = node.component().map(|own| ground(own, &sight.world.assets)) else {
                continue;
            };
            let mut shown = old.remove(&node.serial).unwrap_or_else(|| {
                let terrain = match old.values().chain(self.0.values()).next() {
                    Some(other) => other.terrain.sibling(ground.clone()),
                    None => Terrain::new(ground.clone()),
                };
                Shown { terrain, look: None }
            });
            if *shown.terrain.ground() != ground {
                shown.terrain.set_ground(scene, ground);
            }
            let drawn = Drawn::of(state, Some(id), sight.fraction);
            let has_added =
                shown.terrain.update(scene, drawn.matrix(), sight.cameras, sight.lod_threshold);
            let look = (tint_of(node), drawn.is_visible, node.casts_shadow, drawn.layers);
            if shown.look.replace(look) != Some(look) || has_added {
                for object in shown.terrain.objects() {
                    scene.set_tint(object, look.0);
                    scene.set_visible(object, look.1);
                    scene.set_casts_shadow(object, look.2);
                    scene.set_layers(object, look.3);
                }
            }
            self.0.insert(node.serial, shown);
        }
        old.into_values().for_each(|mut gone| gone.terrain.clear(scene));
    }
}
