//! Draws a glyph's outline as coverage.

use glam::{Affine2, Vec2};
use swash::scale::ScaleContext;
use swash::scale::outline::Outline;
use swash::zeno::{Fill, Join, Mask, Stroke, Style, Transform};

use super::WEIGHT;
use crate::ui::Font;
use crate::ui::atlas::Bitmap;
use crate::ui::text::WIDEST_GLYPH;
use crate::ui::typesetter::Pen;

/// From this weight a font is bold, and one that cannot be is thickened, as in CSS.
const BOLD: u16 = 600;
/// How much that adds all round, in sizes.
const THICKENING: f32 = 0.02;

pub(super) fn draw(context: &mut ScaleContext, font: &Font, id: u16, pen: Pen) -> Option<Bitmap> {
    let tables = font.tables();
    let builder = context.builder(tables).normalized_coords(font.coordinates(pen.weight));
    let outline = builder.size(pen.size).build().scale_outline(id)?;
    let is_thickened = pen.weight >= BOLD.into()
        && tables.attributes().weight().0 < BOLD
        && tables.variations().find_by_tag(WEIGHT).is_none();
    let growth = pen.outline + if is_thickened { pen.size * THICKENING } else { 0.0 };

    let bounds = outline.bounds();
    let offset = (Vec2::new(bounds.min.x, -bounds.max.y) - growth).floor();
    let extent = (Vec2::new(bounds.max.x, -bounds.min.y) + growth).ceil() - offset;
    if outline.points().is_empty()
        || !extent.cmplt(Vec2::splat(pen.size * WIDEST_GLYPH + 4.0)).all()
    {
        return None;
    }
    let to_pixels = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, -offset);
    let size = extent.as_uvec2().to_array();
    let mut pixels = coverage(&outline, Fill::NonZero.into(), to_pixels, size);
    if growth > 0.0 {
        let stroke = *Stroke::new(growth * 2.0).join(Join::Round);
        let edge = coverage(&outline, stroke.into(), to_pixels, size);
        pixels.iter_mut().zip(edge).for_each(|(pixel, edge)| *pixel = pixel.saturating_add(edge));
    }
    Some(Bitmap { offset, width: size[0] as usize, pixels })
}

/// A byte for each pixel, in rows from the top.
pub(super) fn coverage(
    outline: &Outline,
    style: Style,
    to_pixels: Affine2,
    [width, height]: [u32; 2],
) -> Vec<u8> {
    let [xx, xy, yx, yy, x, y] = to_pixels.to_cols_array();
    let transform = Some(Transform::new(xx, xy, yx, yy, x, y));
    Mask::new(outline.path()).style(style).transform(transform).size(width, height).render().0
}
