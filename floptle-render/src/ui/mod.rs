//! A flat interface over the picture: boxes, images and text.

pub(crate) mod atlas;
mod built_in_font;
mod clusters;
mod fonts;
#[cfg(feature = "fonts")]
mod opentype;
mod text;
mod typesetter;

use std::fmt;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

pub use built_in_font::Coverage;
pub use clusters::Cluster;
pub use fonts::{Font, FontError};
pub use text::{Align, Inline, Span, TextStyle};

use self::atlas::Atlas;
use self::typesetter::Typesetter;
use crate::{Color, Filter, Image, Picture};

/// A rectangle of the interface, measured from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Rect {
    /// The top left corner.
    pub min: Vec2,
    /// The bottom right corner.
    pub max: Vec2,
}

impl Rect {
    /// From (0, 0) to (1, 1): the whole of a picture.
    pub const UNIT: Self = Self::new(0.0, 0.0, 1.0, 1.0);

    const EVERYWHERE: Self = Self::new(0.0, 0.0, 1e9, 1e9);

    /// A rectangle from its top left corner and size.
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { min: Vec2::new(x, y), max: Vec2::new(x + width, y + height) }
    }

    fn scaled(self, scale: f32) -> Self {
        Self { min: self.min * scale, max: self.max * scale }
    }

    fn overlap(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }
}

/// How a box or an image is painted. The default is plain white.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoxStyle {
    /// The box's colour, or what multiplies the image.
    pub fill: Color,
    /// The radius of the corners.
    pub radius: f32,
    /// The width of the border, which lies inside the rectangle.
    pub border: f32,
    /// The border's colour.
    pub border_color: Color,
    /// The part of an image that is shown, from 0 to 1.
    pub region: Rect,
    /// How an image is enlarged.
    pub filter: Filter,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Default for BoxStyle {
    fn default() -> Self {
        Self {
            fill: Color::WHITE,
            radius: 0.0,
            border: 0.0,
            border_color: Color::BLACK,
            region: Rect::UNIT,
            filter: Filter::Linear,
            _more: crate::More::NONE,
        }
    }
}

/// `Quad` in `ui.wgsl`, in the target's pixels.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Quad {
    rect: Rect,
    clip: Rect,
    region: Rect,
    fill: Color,
    border_color: Color,
    radius: f32,
    border: f32,
    kind: u32,
    padding: u32,
}

#[derive(Clone, Copy)]
enum Kind {
    Box,
    Glyph,
    Picture,
    CrispPicture,
}

/// A list of boxes, images and text, painted in order over the finished picture.
///
/// It is drawn once, at full resolution, over the whole target of the first view that takes it. It stays
/// until [`Ui::clear`], so rebuild it only when it changes.
pub struct Ui {
    /// How many of the target's pixels one unit is. It applies to what is added from now on.
    pub scale: f32,
    quads: Vec<Quad>,
    /// Each picture, and the first quad that shows it.
    pictures: Vec<(Image, usize)>,
    clips: Vec<Rect>,
    pub(crate) atlas: Atlas,
    typesetter: Typesetter,
}

impl Default for Ui {
    fn default() -> Self {
        let (quads, pictures, clips, atlas, typesetter) = Default::default();
        Self { scale: 1.0, quads, pictures, clips, atlas, typesetter }
    }
}

impl fmt::Debug for Ui {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ui({} quads)", self.quads.len())
    }
}

impl Ui {
    /// Removes everything.
    pub fn clear(&mut self) {
        self.quads.clear();
        self.pictures.clear();
        self.clips.clear();
        self.atlas.make_room();
    }

    /// Whether there is nothing to draw.
    pub fn is_empty(&self) -> bool {
        self.quads.is_empty()
    }

    /// Adds a box.
    pub fn rect(&mut self, rect: Rect, style: &BoxStyle) {
        self.add_box(rect, style, Kind::Box);
    }

    /// Adds an image, stretched to fill `rect`.
    pub fn image(&mut self, rect: Rect, picture: &Arc<Picture>, style: &BoxStyle) {
        self.show(rect, Image::Picture(Arc::clone(picture)), style);
    }

    /// The same for a picture or a texture, such as a view's target.
    pub fn show(&mut self, rect: Rect, image: Image, style: &BoxStyle) {
        if self.pictures.last().is_none_or(|(last, _)| *last != image) {
            self.pictures.push((image, self.quads.len()));
        }
        let crisp = style.filter == Filter::Nearest;
        self.add_box(rect, style, if crisp { Kind::CrispPicture } else { Kind::Picture });
    }

    /// Cuts what is added to `rect`, within any earlier clip, until [`Ui::pop_clip`].
    pub fn push_clip(&mut self, rect: Rect) {
        self.clips.push(self.clip().overlap(rect.scaled(self.scale)));
    }

    /// Ends the latest clip.
    pub fn pop_clip(&mut self) {
        self.clips.pop();
    }

    /// Runs of quads that need at most one image, for a pass to draw. Each is an array of `Quad`,
    /// as `ui.wgsl` has it.
    pub fn batches(&self) -> impl Iterator<Item = (Option<&Image>, &[[u8; size_of::<Quad>()]])> {
        (0..self.pictures.len().max(1)).map(|index| {
            let start_of = |index| self.pictures.get(index).map_or(self.quads.len(), |(_, at)| *at);
            let start = if index == 0 { 0 } else { start_of(index) };
            let picture = self.pictures.get(index).map(|(picture, _)| picture);
            (picture, bytemuck::cast_slice(&self.quads[start..start_of(index + 1)]))
        })
    }

    fn clip(&self) -> Rect {
        self.clips.last().copied().unwrap_or(Rect::EVERYWHERE)
    }

    fn add_box(&mut self, rect: Rect, style: &BoxStyle, kind: Kind) {
        let (radius, border) = (style.radius * self.scale, style.border.max(0.0) * self.scale);
        self.add(rect.scaled(self.scale), &BoxStyle { radius, border, ..*style }, kind);
    }

    /// Adds a quad that is already in pixels, unless none of it would show.
    fn add(&mut self, rect: Rect, style: &BoxStyle, kind: Kind) {
        let (clip, shown) = (self.clip(), self.clip().overlap(rect));
        if shown.min.cmplt(shown.max).all() && rect.min.is_finite() && rect.max.is_finite() {
            let BoxStyle { fill, radius, border, border_color, region, .. } = *style;
            let (kind, padding) = (kind as u32, 0);
            self.quads.push(Quad {
                rect,
                clip,
                region,
                fill,
                border_color,
                radius,
                border,
                kind,
                padding,
            });
        }
    }
}
