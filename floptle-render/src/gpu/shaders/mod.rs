//! The built-in WGSL. A module is its own file followed by the shared ones that it uses.

const VIEW: &str = include_str!("view.wgsl");
const SCREEN: &str = include_str!("screen.wgsl");
const INPUTS: &str = include_str!("inputs.wgsl");
const LIGHTING: &str = include_str!("lighting.wgsl");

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
