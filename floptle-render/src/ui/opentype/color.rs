//! The `emoji` part: glyphs that have colours of their own, as layers or as pictures.

use std::sync::Arc;

use glam::Vec2;
use skrifa::bitmap::{BitmapData, Origin};
use skrifa::instance::Size;
use skrifa::{FontRef, GlyphId, MetadataProvider};
use swash::scale::ScaleContext;

use super::{Painted, colr};
use crate::ui::text::WIDEST_GLYPH;
use crate::ui::{Font, Rect};
use crate::{Picture, PictureDecoder};

/// A glyph's picture is damaged if it claims a longer side.
const LONGEST_SIDE: u32 = 1024;

pub(super) fn paint(context: &mut ScaleContext, font: &Font, id: u16, size: f32) -> Painted {
    let (tables, glyph) = (FontRef::from_index(&font.file, 0).ok()?, GlyphId::from(id));
    let scale = size / f32::from(font.tables().metrics(&[]).units_per_em);
    let (picture, rect) = match tables.color_glyphs().get(glyph) {
        Some(layers) => {
            let scaler = context.builder(font.tables()).normalized_coords([0_i16; 0]).build();
            colr::paint(&tables, &layers, scaler, size, scale)?
        }
        None => picture(&tables, glyph, size, scale)?,
    };
    Some((Arc::new(picture), rect))
}

/// From a `CBDT` or an `sbix` table. `scale` is the pixels in one of the font's units.
fn picture(font: &FontRef, glyph: GlyphId, size: f32, scale: f32) -> Option<(Picture, Rect)> {
    let bitmap = font.bitmap_strikes().glyph_for_size(Size::new(size), glyph)?;
    let BitmapData::Png(file) = bitmap.data else { return None };
    let sides = PictureDecoder::new(file.into()).ok()?.size();
    let zoom = size / Vec2::new(bitmap.ppem_x, bitmap.ppem_y);
    let extent = (Vec2::from(sides.map(|side| side as f32)) * zoom).round().max(Vec2::ONE);
    if sides.iter().any(|&side| side > LONGEST_SIDE) || extent.max_element() > size * WIDEST_GLYPH {
        return None;
    }
    let mut min = Vec2::new(bitmap.bearing_x, -bitmap.bearing_y) * scale
        + Vec2::new(bitmap.inner_bearing_x, -bitmap.inner_bearing_y) * zoom;
    if matches!(bitmap.placement_origin, Origin::BottomLeft) {
        min.y -= extent.y;
    }
    let mut picture = Picture::decode(file).ok()?;
    if zoom.x < 1.0 {
        picture = picture.resized(extent.x as u32, extent.y as u32).ok()?;
    }
    Some((picture, Rect { min: min.round(), max: min.round() + extent }))
}
