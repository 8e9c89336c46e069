//! How a view of a scene is finished.

/// How a view of a scene is finished. The default has shadows and tone mapping.
#[derive(Clone, Debug, PartialEq)]
pub struct Effects {
    /// Draws the scene at this many rows, and scales it up without smoothing.
    pub retro_height: Option<u32>,
    /// Multiplies the light before tone mapping.
    pub exposure: f32,
    /// How light brighter than white is brought into range.
    pub tone_mapping: ToneMapping,
    /// The first sun's shadows.
    pub shadows: Option<Shadows>,
    /// Draws depth first, so that each pixel is shaded once. It pays where many lights fall on
    /// surfaces that hide each other, and costs a second pass over the vertices.
    pub depth_prepass: bool,
}

impl Effects {
    /// The default, as a constant.
    pub const DEFAULT: Self = Self {
        retro_height: None,
        exposure: 1.0,
        tone_mapping: ToneMapping::Neutral,
        shadows: Some(Shadows::DEFAULT),
        depth_prepass: false,
    };
}

/// How light brighter than white is brought into range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToneMapping {
    /// It is cut off.
    None,
    /// Colours up to 0.8 stay exactly as they are, and brighter ones roll off towards white.
    #[default]
    Neutral,
    /// An S-shaped curve with deeper shadows, like film.
    Filmic,
}

/// The first sun's shadows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shadows {
    /// How far from the camera they reach. Less is sharper.
    pub distance: f32,
    /// The side of each of the three shadow maps, in pixels, from 64 to 2,048.
    pub resolution: u32,
}

impl Shadows {
    /// The default, as a constant.
    pub const DEFAULT: Self = Self { distance: 60.0, resolution: 1024 };
}

macro_rules! default_from_constant {
    ($($type:ty),*) => {$(
        impl Default for $type {
            fn default() -> Self {
                Self::DEFAULT
            }
        }
    )*};
}

default_from_constant!(Effects, Shadows);
