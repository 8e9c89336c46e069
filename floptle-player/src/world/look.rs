//! How the whole picture looks. Files are held by path, and shown once they have loaded.

use floptle_fs::GamePath;
use floptle_render::{Color, Effects, Environment};
use floptle_sim::Value;

use super::shaders::ShaderUse;

#[derive(Clone)]
pub(crate) struct Look {
    pub(crate) effects: Effects,
    pub(crate) environment: Environment,
    pub(crate) sky_picture: Option<GamePath>,
    pub(crate) lookup_table: Option<GamePath>,
    pub(crate) shader: Option<GamePath>,
    pub(crate) shader_params: [[f32; 4]; 4],
    /// After `shader`, in order.
    pub(crate) chain: Vec<ShaderUse>,
    pub(crate) sky_shader: Option<ShaderUse>,
    /// For how many ticks the shutter is open.
    pub(crate) motion_blur: f64,
    /// Whether models that look small are posed less often.
    pub(crate) animation_lod: bool,
    pub(crate) sprite_ambient: Color,
    pub(crate) min_resolution: f32,
    /// What each scene starts with.
    usual_retro_height: Option<u32>,
}

impl Look {
    pub(crate) fn new(retro_height: Option<u32>) -> Self {
        Self {
            effects: Effects { retro_height, ..Effects::default() },
            environment: Environment::default(),
            sky_picture: None,
            lookup_table: None,
            shader: None,
            shader_params: Default::default(),
            chain: Vec::new(),
            sky_shader: None,
            motion_blur: 0.0,
            animation_lod: true,
            sprite_ambient: Color::WHITE,
            min_resolution: 0.5,
            usual_retro_height: retro_height,
        }
    }

    /// Every file that it shows. One that is not listed here is freed.
    pub(super) fn files(&self) -> impl Iterator<Item = &GamePath> {
        let uses = self.chain.iter().chain(&self.sky_shader);
        let values = uses.clone().flat_map(|it| it.params.iter());
        let pictures =
            values.filter_map(|it| if let Value::File(path) = it.1 { Some(path) } else { None });
        let own = [&self.sky_picture, &self.lookup_table, &self.shader].into_iter().flatten();
        own.chain(uses.map(|it| &it.path)).chain(pictures)
    }

    pub(crate) fn reset(&mut self) {
        *self = Self::new(self.usual_retro_height);
    }
}
