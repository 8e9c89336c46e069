//! The built-in WGSL. A module is its own file followed by the shared ones that it uses.

const VIEW: &str = include_str!("view.wgsl");
const SCREEN: &str = include_str!("screen.wgsl");
const INPUTS: &str = include_str!("inputs.wgsl");
const LIGHTING: &str = include_str!("lighting.wgsl");
const REGION: &str = include_str!("region.wgsl");

/// What follows a game's own effect.
pub(crate) const CUSTOM_ENTRY: &str = include_str!("custom_entry.wgsl");

/// What a pass's own WGSL can use.
pub(crate) const PRELUDE: [&str; 4] = [VIEW, SCREEN, INPUTS, LIGHTING];

pub(crate) struct BuiltIn {
    pub(crate) name: &'static str,
    own: &'static str,
    shared: &'static [&'static str],
}

macro_rules! built_in {
    ($($constant:ident = $name:literal + $shared:expr;)*) => {
        $(pub(crate) static $constant: BuiltIn =
            BuiltIn { name: $name, own: include_str!(concat!($name, ".wgsl")), shared: &$shared };)*
        static ALL: &[&BuiltIn] = &[$(&$constant),*];
    };
}

built_in! {
    MESH = "mesh" + [VIEW, LIGHTING];
    MIPMAP = "mipmap" + [SCREEN];
    HOST_DEPTH = "host_depth" + [SCREEN, INPUTS];
    SKY = "sky" + [VIEW, SCREEN, INPUTS];
    RAYMARCH = "raymarch" + [VIEW, SCREEN, LIGHTING];
    SSAO = "ssao" + [VIEW, SCREEN, INPUTS];
    GRID = "grid" + [VIEW, SCREEN, INPUTS];
    LINES = "lines" + [VIEW, SCREEN];
    LIGHT_2D = "light2d" + [VIEW, SCREEN];
    SPRITES = "sprites" + [VIEW, SCREEN, INPUTS, REGION];
    PARTICLES = "particles" + [VIEW, SCREEN, INPUTS];
    DEPTH_OF_FIELD = "depth_of_field" + [VIEW, SCREEN, INPUTS];
    MOTION_BLUR = "motion_blur" + [VIEW, SCREEN, INPUTS];
    BLOOM = "bloom" + [SCREEN, INPUTS];
    OUTLINE = "outline" + [VIEW, SCREEN, INPUTS];
    FXAA = "fxaa" + [VIEW, SCREEN, INPUTS];
    PALETTE = "palette" + [SCREEN, INPUTS];
    UI = "ui" + [SCREEN, INPUTS, REGION];
    TONE_MAPPING = "tone_mapping" + [VIEW, SCREEN, INPUTS];
    PRESENT = "present" + [VIEW, SCREEN, INPUTS];
}

impl BuiltIn {
    fn source(&self) -> String {
        [&[self.own], self.shared].concat().join("\n")
    }

    pub(crate) fn compile(&self, device: &wgpu::Device) -> wgpu::ShaderModule {
        compile(device, self.name, self.source())
    }
}

/// The name and source of every built-in shader, each a complete WGSL module.
pub fn built_in_shaders() -> impl Iterator<Item = (&'static str, String)> {
    ALL.iter().map(|shader| (shader.name, shader.source()))
}

pub(crate) fn compile(device: &wgpu::Device, name: &str, source: String) -> wgpu::ShaderModule {
    let (label, source) = (Some(name), wgpu::ShaderSource::Wgsl(source.into()));
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source })
}

#[cfg(all(test, feature = "check"))]
mod tests {
    use super::built_in_shaders;
    use crate::check::Shader;

    #[test]
    fn a_browser_would_accept_every_built_in_shader() {
        let check = |(name, source): (_, String)| Shader::new(&source).named(name).check().err();
        let refusals: Vec<_> = built_in_shaders().filter_map(check).collect();
        assert!(refusals.is_empty(), "{refusals:?}");
    }
}
