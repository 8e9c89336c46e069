use serde::{Deserialize, Serialize};

/// How much is spent on the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Quality {
    /// As `Medium`, with no shadows, bloom, MSAA or FXAA.
    Low,
    /// No occlusion or blurs, coarse shadows, and coarser meshes in the distance.
    Medium,
    /// All that the game asks for.
    High,
}

impl Quality {
    pub(crate) const ALL: [(&str, Self); 3] =
        [("low", Self::Low), ("medium", Self::Medium), ("high", Self::High)];

    /// The level with this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|own| own.0.eq_ignore_ascii_case(name.trim())).map(|own| own.1)
    }

    /// `low`, `medium` or `high`.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }
}
