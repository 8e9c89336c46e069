//! Paints a glyph of a `COLR` table, of either version.

use glam::{Affine2, Vec2, Vec3, Vec4};
use skrifa::color::{Brush, ColorGlyph, ColorPainter, ColorStop, CompositeMode, Extend, Transform};
use skrifa::instance::{LocationRef, Size};
use skrifa::raw::types::{BoundingBox, Point};
use skrifa::{FontRef, GlyphId, MetadataProvider};
use swash::scale::Scaler;
use swash::zeno::Fill;

use super::outline::coverage;
use crate::Picture;
use crate::ui::Rect;
use crate::ui::text::WIDEST_GLYPH;

/// Where a glyph that states no bounds may paint, from the pen and in sizes.
const USUAL_BOUNDS: Rect = Rect::new(-0.25, -1.25, 1.75, 1.75);
/// A glyph that takes more clips and layers than this is damaged, and the rest are left out.
const MOST_STEPS: u32 = 4000;
/// So is one that reaches this many pixels from its picture.
const FARTHEST: f32 = 8192.0;

/// `scale` is the pixels in one of the font's units.
pub(super) fn paint(
    font: &FontRef,
    glyph: &ColorGlyph,
    scaler: Scaler,
    size: f32,
    scale: f32,
) -> Option<(Picture, Rect)> {
    let stated = glyph.bounding_box(LocationRef::default(), Size::new(size));
    let bounds = stated.map_or(USUAL_BOUNDS.scaled(size), |it| Rect {
        min: Vec2::new(it.x_min, -it.y_max),
        max: Vec2::new(it.x_max, -it.y_min),
    });
    let reach = Vec2::splat(size * WIDEST_GLYPH / 2.0);
    let rect = Rect { min: bounds.min.max(-reach).floor(), max: bounds.max.min(reach).ceil() };
    let [width, height] = (rect.max - rect.min).as_uvec2().to_array();
    let area = (width * height) as usize;
    let palettes = font.color_palettes();
    let palette = palettes.get(0).filter(|_| area > 0)?;
    let colors = palette.colors().iter().map(|it| [it.red, it.green, it.blue, it.alpha]);
    let to_pixels = Affine2::from_cols(Vec2::X * scale, Vec2::NEG_Y * scale, -rect.min);
    let mut canvas = Canvas {
        scaler,
        palette: colors.map(|color| Vec4::from(color.map(f32::from)) / 255.0).collect(),
        size: [width, height],
        transforms: vec![to_pixels],
        clips: vec![vec![u8::MAX; area]],
        layers: vec![(vec![Vec4::ZERO; area], CompositeMode::SrcOver)],
        steps: 0,
    };
    glyph.paint(LocationRef::default(), &mut canvas).ok()?;
    let straight = |color: &Vec4| {
        let straight = (color.truncate() / color.w.max(1e-6)).extend(color.w);
        (straight * 255.0 + 0.5).to_array().map(|channel| channel as u8)
    };
    let pixels = canvas.layers.first()?.0.iter().flat_map(straight).collect();
    Some((Picture::new(width, height, pixels).ok()?, rect))
}

/// Its colours are sRGB, multiplied by their alpha. A clip or a layer past the limit is empty.
struct Canvas<'a> {
    scaler: Scaler<'a>,
    /// Not multiplied.
    palette: Vec<Vec4>,
    size: [u32; 2],
    transforms: Vec<Affine2>,
    clips: Vec<Vec<u8>>,
    layers: Vec<(Vec<Vec4>, CompositeMode)>,
    steps: u32,
}

impl Canvas<'_> {
    fn to_pixels(&self) -> Affine2 {
        self.transforms.last().copied().unwrap_or_default()
    }

    fn may_go_on(&mut self) -> bool {
        self.steps += 1;
        self.steps <= MOST_STEPS
    }

    /// The middle of each pixel, in the present transform's units.
    fn points(&self) -> impl Fn(usize) -> Vec2 + use<> {
        let (inverse, width) = (self.to_pixels().inverse(), self.size[0] as usize);
        move |at| {
            inverse.transform_point2(Vec2::new((at % width) as f32, (at / width) as f32) + 0.5)
        }
    }

    fn push_clip(&mut self, mut clip: Vec<u8>) {
        let outer = self.clips.last().map_or(&[][..], Vec::as_slice);
        clip.truncate(outer.len());
        for (own, &outer) in clip.iter_mut().zip(outer) {
            *own = (u16::from(*own) * u16::from(outer) / 255) as u8;
        }
        self.clips.push(clip);
    }

    /// An index that the palette lacks stands for the text's own colour, which is taken as white.
    fn color(palette: &[Vec4], index: u16, alpha: f32) -> Vec4 {
        let color = palette.get(usize::from(index)).copied().unwrap_or(Vec4::ONE);
        color.with_w(1.0) * (color.w * alpha).clamp(0.0, 1.0)
    }

    fn color_along(palette: &[Vec4], stops: &[ColorStop], extend: Extend, place: f32) -> Vec4 {
        let place = match extend {
            Extend::Repeat => place - place.floor(),
            Extend::Reflect => (place - 2.0 * (place / 2.0).round()).abs(),
            _ => place,
        };
        let next = stops.partition_point(|stop| stop.offset <= place);
        let Some(before) = stops.get(next.saturating_sub(1)).filter(|_| !place.is_nan()) else {
            return Vec4::ZERO;
        };
        let after = stops.get(next).unwrap_or(before);
        let share = (place - before.offset) / (after.offset - before.offset).max(1e-6);
        let [from, to] = [before, after].map(|it| Self::color(palette, it.palette_index, it.alpha));
        from.lerp(to, share.clamp(0.0, 1.0))
    }
}

impl ColorPainter for Canvas<'_> {
    fn push_transform(&mut self, Transform { xx, yx, xy, yy, dx, dy }: Transform) {
        let inner = Affine2::from_cols_array(&[xx, yx, xy, yy, dx, dy]);
        self.transforms.push(self.to_pixels() * inner);
    }

    fn pop_transform(&mut self) {
        self.transforms.pop();
    }

    fn push_clip_glyph(&mut self, glyph: GlyphId) {
        let (to_pixels, id) = (self.to_pixels(), glyph.to_u32() as u16);
        let is_near = |point: &swash::zeno::Point| {
            to_pixels.transform_point2(Vec2::new(point.x, point.y)).length() < FARTHEST
        };
        let outline = self.may_go_on().then(|| self.scaler.scale_outline(id)).flatten();
        let outline = outline.filter(|outline| outline.points().iter().all(is_near));
        let clip = outline.map(|it| coverage(&it, Fill::NonZero.into(), to_pixels, self.size));
        self.push_clip(clip.unwrap_or_default());
    }

    fn push_clip_box(&mut self, within: BoundingBox<f32>) {
        let area = if self.may_go_on() { (self.size[0] * self.size[1]) as usize } else { 0 };
        let is_inside = |Vec2 { x, y }| {
            (within.x_min..=within.x_max).contains(&x) && (within.y_min..=within.y_max).contains(&y)
        };
        let clip = (0..area).map(self.points()).map(|point| u8::from(is_inside(point)) * u8::MAX);
        self.push_clip(clip.collect());
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn fill(&mut self, brush: Brush<'_>) {
        let (points, may_go_on) = (self.points(), self.may_go_on());
        let (Some((layer, _)), Some(clip), true) =
            (self.layers.last_mut(), self.clips.last(), may_go_on)
        else {
            return;
        };
        for (at, (pixel, &cover)) in layer.iter_mut().zip(clip).enumerate() {
            let color = match brush {
                _ if cover == 0 => continue,
                Brush::Solid { palette_index, alpha } => {
                    Self::color(&self.palette, palette_index, alpha)
                }
                Brush::LinearGradient { color_stops, extend, .. }
                | Brush::RadialGradient { color_stops, extend, .. }
                | Brush::SweepGradient { color_stops, extend, .. } => {
                    let place = place_in(&brush, points(at));
                    Self::color_along(&self.palette, color_stops, extend, place)
                }
            };
            *pixel = composite(color * (f32::from(cover) / 255.0), *pixel, CompositeMode::SrcOver);
        }
    }

    fn push_layer(&mut self, mode: CompositeMode) {
        let area = if self.may_go_on() { (self.size[0] * self.size[1]) as usize } else { 0 };
        self.layers.push((vec![Vec4::ZERO; area], mode));
    }

    fn pop_layer(&mut self) {
        if let (Some((upper, mode)), Some((lower, _))) = (self.layers.pop(), self.layers.last_mut())
        {
            for (below, above) in lower.iter_mut().zip(upper) {
                *below = composite(above, *below, mode);
            }
        }
    }
}

/// How far along a gradient `point` is, or NaN where the gradient paints nothing.
fn place_in(gradient: &Brush, point: Vec2) -> f32 {
    let vector = |point: Point<f32>| Vec2::new(point.x, point.y);
    match *gradient {
        Brush::LinearGradient { p0, p1, .. } => {
            let along = vector(p1) - vector(p0);
            (point - vector(p0)).dot(along) / along.length_squared()
        }
        // The last of the circles between the two that passes through the point.
        Brush::RadialGradient { c0, r0, c1, r1, .. } => {
            let (along, from, growth) = (vector(c1) - vector(c0), point - vector(c0), r1 - r0);
            let a = along.length_squared() - growth * growth;
            let (b, c) = (from.dot(along) + r0 * growth, from.length_squared() - r0 * r0);
            let root = (b * b - a * c).sqrt();
            let places =
                if a.abs() < 1e-6 { [c / (2.0 * b); 2] } else { [(b + root) / a, (b - root) / a] };
            places.into_iter().filter(|place| r0 + place * growth >= 0.0).fold(f32::NAN, f32::max)
        }
        // skrifa gives the angles clockwise, in degrees.
        Brush::SweepGradient { c0, start_angle, end_angle, .. } => {
            let from = point - vector(c0);
            let angle = libm::atan2f(-from.y, from.x).to_degrees().rem_euclid(360.0);
            (angle - start_angle) / (end_angle - start_angle)
        }
        Brush::Solid { .. } => 0.0,
    }
}

/// Porter and Duff's operators, and the blend modes that emoji use. Any other is painted over.
fn composite(source: Vec4, below: Vec4, mode: CompositeMode) -> Vec4 {
    let blend = |mix: fn(Vec3, Vec3) -> Vec3| {
        let [own, under] = [source, below].map(|color| color.truncate() / color.w.max(1e-6));
        let both = mix(own, under).extend(1.0) * source.w * below.w;
        both + source * (1.0 - below.w) + below * (1.0 - source.w)
    };
    let (of_source, of_below) = match mode {
        CompositeMode::Clear => (0.0, 0.0),
        CompositeMode::Src => (1.0, 0.0),
        CompositeMode::Dest => (0.0, 1.0),
        CompositeMode::DestOver => (1.0 - below.w, 1.0),
        CompositeMode::SrcIn => (below.w, 0.0),
        CompositeMode::DestIn => (0.0, source.w),
        CompositeMode::SrcOut => (1.0 - below.w, 0.0),
        CompositeMode::DestOut => (0.0, 1.0 - source.w),
        CompositeMode::SrcAtop => (below.w, 1.0 - source.w),
        CompositeMode::DestAtop => (1.0 - below.w, source.w),
        CompositeMode::Xor => (1.0 - below.w, 1.0 - source.w),
        CompositeMode::Plus => (1.0, 1.0),
        CompositeMode::Multiply => return blend(|own, under| own * under),
        CompositeMode::Screen => return blend(|own, under| own + under - own * under),
        CompositeMode::SoftLight => {
            return blend(|own, under| (1.0 - 2.0 * own) * under * under + 2.0 * own * under);
        }
        _ => (1.0, 1.0 - source.w),
    };
    (source * of_source + below * of_below).min(Vec4::ONE)
}
