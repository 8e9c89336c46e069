//! Keeps one of the scene's objects for each node that has a model. Nodes at rest cost nothing.

use floptle_render::{Billboard, Color, Layers, ObjectId, Pose, Scene, Scratch};
use floptle_sim::components::{Layer, Outline, Part, View, ViewModel};
use floptle_sim::{Change, Changes, Node, NodeId, State};
use glam::DAffine3;

use super::library::Library;
use super::posing::Pace;
use super::styles::Styles;
use crate::assets::Assets;

#[derive(Default)]
pub(super) struct Objects {
    /// By the nodes' slots.
    shown: Vec<Shown>,
    /// For each node that stands for a part, whose.
    owners: Vec<Option<NodeId>>,
    /// The nodes that must be drawn anew, each once. Some may be gone.
    stale: Vec<NodeId>,
    /// Nodes that will be somewhere else in the next frame, even if no tick comes first.
    in_motion: Vec<NodeId>,
    pub(super) styles: Styles,
    pub(super) library: Library,
    pose: Pose,
    scratch: Scratch,
}

#[derive(Clone, Copy, Default)]
struct Shown {
    node: Option<NodeId>,
    object: Option<ObjectId>,
    /// What has changed since it was drawn.
    stale: Changes,
    /// The count of the node's turns whose outcome was drawn, unless it was drawn on the way.
    turns: Option<u32>,
}

/// Where a node is drawn and whether it is, which is also what it hands down to its children.
#[derive(Clone, Copy)]
pub(super) struct Drawn {
    /// `None` stands for the identity, which is what most nodes inherit.
    matrix: Option<DAffine3>,
    pub(super) is_visible: bool,
    pub(super) layers: Layers,
    /// The nearest view that it is in, and whether it is that view's view model.
    viewer: u32,
    is_view_model: bool,
}

/// What the renderer knows a node's view by.
pub(super) fn viewer_of(node: &Node) -> u32 {
    // The camera has the last serial number, and so comes to 0.
    node.serial.wrapping_add(1) as u32
}

impl Drawn {
    pub(super) fn of(state: &State, id: Option<NodeId>, fraction: f64) -> Self {
        let Some(node) = id.map(|id| &state.tree[id]) else {
            return Self {
                matrix: None,
                is_visible: true,
                layers: Layers::FIRST,
                viewer: 0,
                is_view_model: false,
            };
        };
        let drawn = Self::of(state, node.parent(), fraction).through(node, state.tick, fraction);
        Self { matrix: drawn.matrix.filter(|matrix| *matrix != DAffine3::IDENTITY), ..drawn }
    }

    pub(super) fn matrix(&self) -> &DAffine3 {
        self.matrix.as_ref().unwrap_or(&DAffine3::IDENTITY)
    }

    #[inline]
    fn through(&self, node: &Node, tick: u64, fraction: f64) -> Self {
        let own = node.motion.drawn(tick, fraction).matrix();
        let drawn = Self {
            matrix: Some(self.matrix.map_or(own, |outer| outer * own)),
            is_visible: self.is_visible && node.is_visible,
            ..*self
        };
        if node.components().next().is_some() { drawn.with_components(node) } else { drawn }
    }

    #[inline(never)]
    fn with_components(self, node: &Node) -> Self {
        Self {
            layers: node.component().map_or(self.layers, |it: &Layer| Layers(1 << (it.number - 1))),
            viewer: node.component().map_or(self.viewer, |_: &View| viewer_of(node)),
            is_view_model: self.is_view_model || node.component::<ViewModel>().is_some(),
            ..self
        }
    }
}

/// What a frame is drawn from.
struct Frame<'a> {
    state: &'a State,
    assets: &'a Assets,
    fraction: f64,
}

impl Objects {
    /// The object that shows a node.
    pub(super) fn of(&self, id: NodeId) -> Option<ObjectId> {
        self.shown.get(id.slot())?.object
    }

    pub(super) fn is_stale(&self) -> bool {
        !self.stale.is_empty()
    }

    #[inline(always)]
    pub(super) fn note(&mut self, scene: &mut Scene, Change { slot, node, what }: Change) {
        if self.shown.get(slot).is_none_or(|shown| shown.node != node) {
            self.replace(scene, slot, node);
        }
        if let Some(node) = node {
            self.mark(node, what);
        }
    }

    #[inline(always)]
    fn mark(&mut self, id: NodeId, what: Changes) {
        let stale = &mut self.shown[id.slot()].stale;
        if *stale == Changes::NONE {
            self.stale.push(id);
        }
        *stale |= what;
    }

    #[cold]
    fn replace(&mut self, scene: &mut Scene, slot: usize, node: Option<NodeId>) {
        let length = self.shown.len().max(slot + 1);
        self.shown.resize(length, Shown::default());
        self.owners.resize(length, None);
        let old = std::mem::replace(&mut self.shown[slot], Shown { node, ..Shown::default() });
        old.object.inspect(|&object| scene.remove(object));
        self.styles.clear(slot);
        if let Some(owner) =
            self.owners[slot].take().filter(|it| self.shown[it.slot()].node == Some(*it))
        {
            self.mark(owner, Changes::STRUCTURE);
        }
        // With no screen, nothing else empties the list.
        if self.stale.len() > 2 * length + 64 {
            self.stale.retain(|&id| self.shown[id.slot()].node == Some(id));
            self.stale.sort_unstable();
            self.stale.dedup();
        }
    }

    pub(super) fn update(
        &mut self,
        scene: &mut Scene,
        state: &State,
        assets: &Assets,
        fraction: f64,
    ) {
        let (mut stale, frame) =
            (std::mem::take(&mut self.stale), Frame { state, assets, fraction });
        // A parent that has not changed, and has no ancestor that has. Siblings come in runs.
        let mut settled: Option<(Option<NodeId>, Drawn)> = None;
        stale.retain(|&id| {
            let shown = &mut self.shown[id.slot()];
            let Some(node) = state.tree.get(id).filter(|_| shown.stale != Changes::NONE) else {
                return false;
            };
            match &settled {
                Some((parent, outer)) if *parent == node.parent() => {
                    let has_only_moved =
                        shown.stale == Changes::MOTION && shown.turns == Some(node.motion.turns());
                    if has_only_moved && node.first_child().is_none() {
                        return slide(scene, shown, node, outer, &frame);
                    }
                    self.place(scene, &frame, id, outer);
                }
                _ => {
                    // Placing a node places its children, so begin at the highest that changed.
                    let is_stale = |id: &NodeId| self.shown[id.slot()].stale != Changes::NONE;
                    let top = state.tree.lineage(id).filter(is_stale).last().unwrap_or(id);
                    let parent = state.tree[top].parent();
                    let (_, outer) = settled.insert((parent, Drawn::of(state, parent, fraction)));
                    self.place(scene, &frame, top, outer);
                }
            }
            false
        });
        self.stale = stale;
        let mut in_motion = std::mem::take(&mut self.in_motion);
        in_motion.drain(..).for_each(|id| self.mark(id, Changes::MOTION));
        self.in_motion = in_motion;
    }

    /// Poses the models that are animated and whose turn it is, once [`Self::update`] has placed them. Gives how many.
    pub(super) fn pose_animated(
        &mut self,
        scene: &mut Scene,
        state: &State,
        pace: &Pace,
        fraction: f64,
    ) -> usize {
        let mut posed = 0;
        for &id in state.animated() {
            let Some(node) = state.tree.get(id) else { continue };
            let matrix = self.shown[id.slot()].object.and_then(|object| scene.matrix(object));
            let Some((own, matrix)) = node.model.as_ref().zip(matrix) else { continue };
            let size = matrix.transform_vector3(own.model.bounds().size().as_dvec3()).length();
            if pace.is_due(id.slot(), matrix.translation, size) {
                self.pose(scene, id, node, (1.0 - fraction) * state.time.dt);
                posed += 1;
            }
        }
        posed
    }

    fn place(&mut self, scene: &mut Scene, frame: &Frame, id: NodeId, outer: &Drawn) {
        let (node, tick) = (&frame.state.tree[id], frame.state.tick);
        let stale = std::mem::take(&mut self.shown[id.slot()].stale);
        if stale.any_of(Changes::LOOK | Changes::STRUCTURE) {
            self.restyle(scene, frame, id, stale);
        }
        let shown = &mut self.shown[id.slot()];
        shown.turns = Some(node.motion.turns()).filter(|_| !node.motion.is_turning(tick));
        if node.motion.is_moving(tick) {
            self.in_motion.push(id);
        }
        let drawn = outer.through(node, tick, frame.fraction);
        if let Some(object) = shown.object {
            let billboard = node.component().map(|own: &floptle_sim::components::Billboard| {
                if own.upright { Billboard::Upright } else { Billboard::Full }
            });
            scene.set_billboard(object, billboard);
            if billboard.is_some() {
                let (scale, _, position) = drawn.matrix().to_scale_rotation_translation();
                let rotation = node.motion.drawn(tick, frame.fraction).rotation;
                scene.set_transform(object, position, rotation.as_quat(), scale.as_vec3());
            } else {
                scene.set_matrix(object, drawn.matrix());
            }
            scene.set_visible(object, drawn.is_visible);
            scene.set_layers(object, drawn.layers);
            scene.set_view_model(object, drawn.is_view_model.then_some(drawn.viewer));
        }
        frame.state.tree.children(id).for_each(|child| self.place(scene, frame, child, &drawn));
    }

    #[inline(never)]
    fn restyle(&mut self, scene: &mut Scene, frame: &Frame, id: NodeId, stale: Changes) {
        let node = &frame.state.tree[id];
        let owner = node.parent().filter(|_| node.component::<Part>().is_some());
        let old_owner = std::mem::replace(&mut self.owners[id.slot()], owner);
        let own = (stale.any_of(Changes::STRUCTURE) || self.styles.has_params_in_materials(id))
            .then_some(id);
        for id in [own, owner, old_owner.filter(|old| Some(*old) != owner)].into_iter().flatten() {
            // An owner that is itself waiting will see this part when its turn comes.
            let shown = &mut self.shown[id.slot()];
            if shown.node == Some(id) && !shown.stale.any_of(Changes::STRUCTURE) {
                self.styles.renew(
                    scene,
                    &mut shown.object,
                    (frame.state, id),
                    &mut self.library,
                    frame.assets,
                );
                shown.object.inspect(|&object| {
                    self.styles.set_params(scene, object, id, &frame.state.tree[id])
                });
            }
        }
        let Some(object) = self.shown[id.slot()].object else { return };
        if own.is_none() {
            self.styles.set_params(scene, object, id, node);
        }
        scene.set_tint(object, tint_of(node));
        scene.set_casts_shadow(object, node.casts_shadow);
        scene.set_outline(object, node.component().map(|it: &Outline| it.color.to_linear()));
        self.pose(scene, id, node, 0.0);
    }

    fn pose(&mut self, scene: &mut Scene, id: NodeId, node: &Node, seconds_ago: f64) {
        let (Some(own), Some(animator), Some(object)) =
            (&node.model, &node.animator, self.shown[id.slot()].object)
        else {
            return;
        };
        let Self { pose, scratch, .. } = self;
        animator.pose(&own.model, seconds_ago, pose, scratch);
        scene.set_pose(object, pose);
    }
}

/// The short way, for a leaf that has only moved. Says whether it is still on its way.
#[inline(always)]
fn slide(scene: &mut Scene, shown: &mut Shown, node: &Node, outer: &Drawn, frame: &Frame) -> bool {
    if let Some(object) = shown.object {
        let pos = node.motion.drawn_pos(frame.state.tick, frame.fraction);
        scene.set_position(object, outer.matrix.as_ref().map_or(pos, |m| m.transform_point3(pos)));
    }
    let is_moving = node.motion.is_moving(frame.state.tick);
    shown.stale = if is_moving { Changes::MOTION } else { Changes::NONE };
    is_moving
}

pub(super) fn tint_of(node: &Node) -> Color {
    let [r, g, b] = node.color.as_vec3().to_array();
    Color::srgb(r, g, b).with_alpha(node.opacity as f32)
}

#[cfg(test)]
#[cfg(not(target_family = "wasm"))]
mod tests {
    use std::sync::Arc;
    use std::time::Duration;

    use floptle_fs::MemoryFiles;

    use super::*;
    use crate::{Game, Options, Platform, Runtime, Transcript};

    const SHUFFLE: &str = "
        local nodes = {}
        for i = 1, 30 do nodes[i] = scene.spawn({ shape = 'box' }) end
        local function any() return vec3(math.random(), math.random(), math.random()) + vec3(1, 1, 1) end
        function update()
            for i, node in nodes do
                local roll = math.random(40)
                if roll < 20 then node.pos = any()
                elseif roll == 20 then node.angles = any()
                elseif roll == 21 then node.scale = any()
                elseif roll == 22 then node:teleport(any())
                elseif roll == 23 then node.parent = if i > 4 then nodes[math.random(4)] else nil
                elseif roll == 24 then node.parent = nil end
            end
        end";

    #[test]
    fn every_short_way_places_an_object_where_the_long_way_would() {
        let files = Arc::new(MemoryFiles::new().with_file("a.luau", SHUFFLE).unwrap());
        let game = Game::of_script(files, "a.luau".parse().unwrap()).unwrap();
        let platform = Platform::new(Transcript::default());
        let mut runtime = Runtime::new(game, platform, Options::real_time(1)).unwrap();
        let mut now = Duration::ZERO;
        for frame in 0..900 {
            now += Duration::from_millis([5, 7, 3, 16, 40, 6, 9][frame % 7]);
            runtime.frame(now, []).unwrap();
            runtime.stage([64, 64]);
            let (stage, state, fraction) = runtime.as_drawn();
            for id in state.tree.family(state.root()).skip(1) {
                let placed =
                    stage.scene.matrix(stage.objects.shown[id.slot()].object.unwrap()).unwrap();
                let right = Drawn::of(state, Some(id), fraction);
                assert!(placed.abs_diff_eq(*right.matrix(), 1e-5), "frame {frame}");
            }
        }
        assert!(runtime.ticks() > 600 && !runtime.has_failed());
    }
}
