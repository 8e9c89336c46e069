//! The pictures that views draw to.

use floptle_fs::GamePath;
use floptle_sim::components::View;
use glam::{UVec2, Vec2};

use super::World;

impl World {
    /// The size in pixels of the target of this name, or a square if no view has it.
    pub(crate) fn target_size(&self, name: &GamePath) -> Vec2 {
        let views = self.state.views().filter_map(|id| self.state.tree[id].component::<View>());
        let size = views.filter(|view| view.target.as_ref() == Some(name)).map(View::size).last();
        UVec2::from(size.unwrap_or(View::default().size())).as_vec2()
    }
}
