//! Tells pixel art by its few colours.

/// A picture with no more colours than this is taken for pixel art.
const FEW_COLORS: usize = 256;
/// Of which no more than this are greys, or levels of opacity.
const FEW_SHADES: usize = 64;

/// Colours that differ by no more than this in every channel are steps of one gradient.
const SMOOTH_STEP: u8 = 3;

/// The colours of a picture, gathered as its rows go by until they are too many for pixel art.
#[derive(Clone, Debug, Default)]
pub struct ColorCount {
    /// In order.
    colors: Vec<u32>,
}

impl ColorCount {
    /// Takes more pixels, as RGBA.
    pub fn add(&mut self, pixels: &[u8]) {
        let mut last = None;
        for color in pixels.as_chunks().0.iter().copied().map(u32::from_le_bytes) {
            if self.colors.len() > FEW_COLORS {
                return;
            } else if last.replace(color) != Some(color)
                && let Err(at) = self.colors.binary_search(&color)
            {
                self.colors.insert(at, color);
            }
        }
    }

    /// Whether they are few, and most stand apart from the rest, as those of a tinted photograph do not.
    pub fn is_pixel_art(&self) -> bool {
        let colors = || self.colors.iter().map(|color| color.to_le_bytes());
        let is_in_a_gradient = |own: &[u8; 4]| {
            let is_near =
                |other: [u8; 4]| (0..4).all(|at| own[at].abs_diff(other[at]) <= SMOOTH_STEP);
            colors().any(|other| other != *own && is_near(other))
        };
        self.are_few() && colors().filter(is_in_a_gradient).count() * 2 <= self.colors.len()
    }

    pub(super) fn are_few(&self) -> bool {
        // A grey photograph and a soft white shape have only 256 colours to choose from.
        let alphas = self.colors.chunk_by(|a, b| a >> 24 == b >> 24).count();
        let greys =
            self.colors.iter().map(|it| it.to_le_bytes()).filter(|[r, g, b, _]| r == g && g == b);
        self.colors.len() <= FEW_COLORS && alphas.max(greys.count()) <= FEW_SHADES
    }
}
