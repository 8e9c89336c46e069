//! Gives the renderer's handles for the pictures, targets and shaders that the world names.

use std::collections::HashMap;
use std::sync::Arc;

use floptle_fs::GamePath;
use floptle_render::{Image, Picture, Shading, TextureHandle};
use floptle_sim::components::View;
use floptle_sim::{FieldType, Hasher, Params};

use crate::assets::Assets;
use crate::world::shaders::param_value;

#[derive(Default)]
pub(super) struct Library {
    /// Each keeps its last picture until the scene ends, with or without its view.
    targets: HashMap<GamePath, TextureHandle>,
    /// Those that this frame has asked for and those that the last did, by a hash of their settings.
    shadings: [HashMap<u64, Arc<Shading>>; 2],
}

impl Library {
    pub(super) fn begin_frame(&mut self) {
        self.shadings.swap(0, 1);
        self.shadings[0].clear();
    }

    /// Whether this frame has anything but a mesh that a shader colours.
    pub(super) fn has_shadings(&self) -> bool {
        !self.shadings[0].is_empty()
    }

    /// For when a file has arrived, which any of them may name.
    pub(super) fn forget_shadings(&mut self) {
        self.shadings = Default::default();
    }

    pub(super) fn target(&mut self, name: &GamePath) -> TextureHandle {
        let fresh = || TextureHandle::target(name.as_str(), [1, 1]);
        self.targets.entry(name.clone()).or_insert_with(fresh).clone()
    }

    /// A picture that has arrived, or a view's target.
    pub(super) fn image(&mut self, path: &GamePath, assets: &Assets) -> Option<Image> {
        match View::is_target(path) {
            true => Some(Image::Texture(self.target(path))),
            false => assets.picture(path).map(Image::Picture),
        }
    }

    /// A shader that has arrived, with these values. One that does not fit has been reported to the
    /// script that gave it, and is passed over.
    pub(super) fn new_shading(
        &mut self,
        shader: &GamePath,
        params: &Params,
        assets: &Assets,
    ) -> Option<Shading> {
        let mut shading = Shading::new(assets.shader(shader)?.ok()?);
        let mut picture = |path: &GamePath| match self.image(path, assets)? {
            Image::Picture(picture) => Some(TextureHandle::from_picture(picture)),
            Image::Texture(texture) => Some(texture),
        };
        for (name, value) in params.iter() {
            param_value(value, &mut picture).map(|value| shading.set(name, value));
        }
        Some(shading)
    }

    /// The same, shared by all that ask for it from frame to frame.
    pub(super) fn shading(
        &mut self,
        shader: &GamePath,
        params: &Params,
        assets: &Assets,
    ) -> Option<Arc<Shading>> {
        let mut hasher = Hasher::default();
        hasher.text(shader.as_str());
        params.to_value().hash(&mut hasher);
        let key = hasher.finish().0;
        let known = self.shadings.iter().find_map(|all| all.get(&key)).cloned();
        let shading = known.or_else(|| self.new_shading(shader, params, assets).map(Arc::new))?;
        self.shadings[0].insert(key, Arc::clone(&shading));
        Some(shading)
    }
}

/// As a sprite or an emitter has it.
pub(super) fn picture_or_texture(
    image: Option<Image>,
) -> (Option<Arc<Picture>>, Option<TextureHandle>) {
    match image {
        Some(Image::Picture(picture)) => (Some(picture), None),
        Some(Image::Texture(texture)) => (None, Some(texture)),
        None => (None, None),
    }
}
