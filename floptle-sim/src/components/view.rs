use floptle_fs::GamePath;
use glam::DVec2;

use super::SHARE;
use crate::{Component, Edit, Error, NodeId, OneOrMore, State, component};

/// Enough for an icon of each item.
const MAX_VIEWS: usize = 256;

component! {
    /// Draws the scene as the node sees it, along its -Z and through its lens, on the screen or to
    /// a picture. On the camera's node it says how the camera draws. See [Views](scripting.md#views).
    pub struct View("view") {
        /// Its left edge, as a share of the screen or of its target.
        x: f64 = 0.0 => SHARE,
        /// Its top edge.
        y: f64 = 0.0 => SHARE,
        /// Its width.
        width: f64 = 1.0 => SHARE,
        /// Its height.
        height: f64 = 1.0 => SHARE,
        /// A name that ends in `.view`. It then draws to a picture, which that name stands for wherever a file would.
        target: Option<GamePath> = None,
        /// The target's side in pixels, or its width and height.
        pixels: OneOrMore<u32> = OneOrMore(vec![256]) => 1.0..=4096.0,
        /// The layers that it shows.
        layers: OneOrMore<u32> = OneOrMore(vec![1]) => 1.0..=32.0,
        /// Views are drawn in this order and then as they were made, after the camera's. Those with targets come first.
        order: f64 = 0.0 => -1e6..=1e6,
        /// False leaves the sky out, so that what is behind the picture shows.
        sky: bool = true,
        /// False leaves shadows out.
        shadows: bool = true,
        /// Whether it has the effects of `graphics.set`, besides exposure and tone mapping. At first only a view with no target does.
        effects: Option<bool> = None,
        /// Draws its target once, and again only when the node changes.
        once: bool = false,
        /// Draws the camera's reflection in the node's `"plane"`, for that plane to show.
        mirror: bool = false,
    }
}

impl View {
    /// Whether a name is that of a view's target, and not of a file.
    pub fn is_target(path: &GamePath) -> bool {
        path.as_str().ends_with(".view")
    }

    /// The target's width and height.
    pub fn size(&self) -> [u32; 2] {
        [self.pixels.0.first(), self.pixels.0.last()].map(|side| side.copied().unwrap_or(1))
    }

    /// Its corner and its size, within a screen or a target of this size.
    pub fn area(&self, whole: DVec2) -> (DVec2, DVec2) {
        let corner = DVec2::new(self.x, self.y);
        (corner * whole, DVec2::new(self.width, self.height).min(1.0 - corner) * whole)
    }
}

impl Component for View {
    fn prepare(&mut self, _: Option<&Self>, edit: Edit<'_>) -> Result<(), Error> {
        let refusal = match &self.target {
            Some(target) if !Self::is_target(target) => {
                "end a target's name with .view, as in \"map.view\""
            }
            Some(_) if edit.node == edit.state.camera() => {
                "the camera draws to the screen; give a target to another node's view"
            }
            None if self.mirror || self.once => {
                "a view that is a mirror, or is drawn once, needs a target"
            }
            _ if self.pixels.0.len() > 2 => "give one number of pixels, or a width and a height",
            _ => return Ok(()),
        };
        Err(refusal.into())
    }

    fn attach(&self, state: &mut State, node: NodeId) -> Result<(), Error> {
        if !state.views.contains(&node) {
            let State { views, tree, .. } = state;
            views.retain(|&id| tree.get(id).is_some_and(|it| it.component::<Self>().is_some()));
            if views.len() == MAX_VIEWS {
                return Err(
                    format!("a scene may have {MAX_VIEWS} views; take one away first").into()
                );
            }
            views.push(node);
        }
        Ok(())
    }
}

impl State {
    /// The nodes that have a view, the camera's among them if it does.
    pub fn views(&self) -> impl Iterator<Item = NodeId> {
        let has_view =
            |id: &NodeId| self.tree.get(*id).is_some_and(|it| it.component::<View>().is_some());
        self.views.iter().copied().filter(has_view)
    }
}
