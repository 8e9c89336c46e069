//! A terrain's shape, and which of its layers shows where.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, Vec4};

use crate::{Color, HeightField, Picture, Raster};

/// One of the four things that a terrain is covered with.
#[derive(Clone, Debug, PartialEq)]
pub struct GroundLayer {
    /// Multiplies its picture.
    pub color: Color,
    /// Its picture, which repeats.
    pub picture: Option<Arc<Picture>>,
    /// How many units the picture spans.
    pub size: f32,
}

/// A terrain's shape and its cover. Clones are cheap.
///
/// The first layer shows wherever no other does. `paint` covers `splat`, and that covers the rules.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// Its shape.
    pub field: HeightField,
    /// At first the colours of grass, rock, snow and sand.
    pub layers: [GroundLayer; 4],
    /// The second layer shows on slopes steeper than this, in radians.
    pub cliff: Option<f64>,
    /// The third shows above this height.
    pub peak: Option<f64>,
    /// The fourth shows below this height.
    pub shore: Option<f64>,
    /// Its red, green and blue are the shares of the second, third and fourth layers. It spans the field.
    pub splat: Option<Arc<Picture>>,
    /// For each of the field's samples, a byte for each layer's share. They add up to 255 or less.
    pub paint: Option<Raster>,
    /// 0 for a mirror, and 1 for chalk.
    pub roughness: f32,
}

impl Ground {
    /// A field under grass, with rock on its cliffs.
    pub fn new(field: HeightField) -> Self {
        let colors = [[0.36, 0.5, 0.22], [0.47, 0.44, 0.41], [0.92, 0.94, 0.97], [0.8, 0.73, 0.54]];
        let layers = colors.map(|[r, g, b]| GroundLayer {
            color: Color::srgb(r, g, b),
            picture: None,
            size: 4.0,
        });
        Self {
            field,
            layers,
            cliff: Some(0.7),
            peak: None,
            shore: None,
            splat: None,
            paint: None,
            roughness: 0.95,
        }
    }

    /// The shares of the layers at a column and row, which add up to 1. `upness` is the normal's y there.
    pub(super) fn shares(&self, at: [u32; 2], upness: f64) -> Vec4 {
        let (height, spacing) = (self.field.height(at), self.field.spacing());
        let ramp = |past: f64, width: f64| (past / width + 0.5).clamp(0.0, 1.0) as f32;
        // About the rise from one sample to the next, so that an edge is as soft on any slope.
        let band = spacing.max_element() * (0.25 + 2.0 * (1.0 - upness * upness).max(0.0).sqrt());
        let steepness = || 1.0 - upness * upness;
        let mut shares = Vec4::X;
        for (layer, share) in [
            (Vec4::Z, self.peak.map(|peak| ramp(height - peak, band))),
            (Vec4::W, self.shore.map(|shore| ramp(shore - height, band))),
            (
                Vec4::Y,
                self.cliff.map(|cliff| ramp(libm::asin(steepness().max(0.0).sqrt()) - cliff, 0.2)),
            ),
        ] {
            shares = shares.lerp(layer, share.unwrap_or(0.0));
        }
        let cover = |under: Vec4, bytes: [u8; 4]| {
            let over = Vec4::from(bytes.map(f32::from)) / 255.0;
            over / over.element_sum().max(1.0) + under * (1.0 - over.element_sum()).max(0.0)
        };
        if let Some(splat) = &self.splat {
            let [x, y] = [0, 1].map(|axis| {
                let side = [splat.width(), splat.height()][axis];
                (at[axis] * side / (self.field.samples.size()[axis] - 1)).min(side - 1)
            });
            let [r, g, b, _] = splat.pixel(x, y);
            shares = cover(shares, [0, r, g, b]);
        }
        self.paint.as_ref().map_or(shares, |paint| cover(shares, paint.get(at).to_le_bytes()))
    }

    /// The shares of the layers at an x and z, which add up to 1.
    pub fn shares_at(&self, place: DVec2) -> [f32; 4] {
        let at = self.field.locate(place).max(DVec2::ZERO);
        let ([x, z], within) = (at.as_uvec2().to_array(), at.fract().as_vec2());
        let [columns, rows] = self.field.samples.size();
        let [a, b, c, d] = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[right, down]| {
            let at =
                [x.saturating_add(right).min(columns - 1), z.saturating_add(down).min(rows - 1)];
            self.shares(at, self.field.normal(at).y)
        });
        a.lerp(b, within.x).lerp(c.lerp(d, within.x), within.y).into()
    }

    /// Columns and rows that cover every sample whose height, normal or shares differ from `old`'s.
    pub fn differences(&self, old: &Self) -> Vec<[Range<u32>; 2]> {
        let size = self.field.samples.size();
        let splat = |it: &Self| it.splat.as_ref().map(Arc::as_ptr);
        let rules = |it: &Self| {
            (it.field.size, it.field.samples.size(), it.cliff, it.peak, it.shore, splat(it))
        };
        if rules(self) != rules(old) {
            return vec![size.map(|side| 0..side)];
        }
        let mut areas = self.field.samples.differences(&old.field.samples);
        if self.paint != old.paint {
            let [new, old] =
                [self, old].map(|it| it.paint.clone().unwrap_or_else(|| Raster::new(size)));
            areas.extend(new.differences(&old));
        }
        // A normal at an edge follows two neighbours.
        let widen = |area: [Range<u32>; 2]| {
            [0, 1].map(|axis| {
                area[axis].start.saturating_sub(2).min(size[axis])
                    ..(area[axis].end + 2).min(size[axis])
            })
        };
        areas.into_iter().map(widen).collect()
    }
}
