//! A flat interface over the picture: boxes, images and text.

pub(crate) mod atlas;
mod built_in_font;
mod clusters;
mod fonts;
#[cfg(feature = "fonts")]
mod opentype;
mod text;
mod transform;
mod typesetter;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4};

pub use built_in_font::Coverage;
pub use clusters::Cluster;
pub use fonts::{Font, FontError};
pub use text::{Align, Inline, Span, TextStyle};
pub use transform::UiTransform;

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

    /// Larger than any screen.
    pub const EVERYWHERE: Self = Self::new(-1e9, -1e9, 2e9, 2e9);

    /// A rectangle from its top left corner and size.
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { min: Vec2::new(x, y), max: Vec2::new(x + width, y + height) }
    }

    /// Its width and height.
    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    /// Its middle.
    pub fn center(self) -> Vec2 {
        (self.min + self.max) / 2.0
    }

    /// Whether it has no area.
    pub fn is_empty(self) -> bool {
        !self.min.cmplt(self.max).all()
    }

    /// Whether `point` is inside it. The right and bottom edges are not.
    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.min).all() && point.cmplt(self.max).all()
    }

    /// What lies in both.
    #[must_use]
    pub fn overlap(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The same, `by` further out on every side.
    #[must_use]
    pub fn grown(self, by: f32) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    /// The same, moved.
    #[must_use]
    pub fn moved(self, by: Vec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    fn scaled(self, scale: f32) -> Self {
        Self { min: self.min * scale, max: self.max * scale }
    }

    /// With each edge on the nearest whole pixel, so that edges which touch leave no seam.
    fn snapped(self) -> Self {
        // Two sums for one edge may differ in their last bits, and many edges fall on a half.
        let snap = |corner: Vec2| (corner + 0.5037).floor();
        Self { min: snap(self.min), max: snap(self.max) }
    }
}

/// A fill that changes evenly across a box, as CSS's `linear-gradient` does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gradient {
    /// The colour at its far end. The box's `fill` is that at its near end.
    pub to: Color,
    /// The way that it runs, with y down the screen.
    pub direction: Vec2,
}

/// Cuts an image in nine, so that its corners keep their size and only the rest stretches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NineSlice {
    /// How much of the region is kept at the left, top, right and bottom, from 0 to 1.
    pub source: [f32; 4],
    /// The size of the whole region, in units, at the scale that its corners are drawn at.
    pub size: Vec2,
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
    /// Shades a box. An image takes none.
    pub gradient: Option<Gradient>,
    /// Stretches an image in nine parts.
    pub slice: Option<NineSlice>,
    /// How far to each side of its edge a box fades, as a shadow does.
    pub blur: f32,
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
            gradient: None,
            slice: None,
            blur: 0.0,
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
    /// A gradient's far colour, or the pixels that a sliced image keeps at each side.
    detail: [f32; 4],
    /// How much of a gradient, or of a sliced image's corners, one pixel spans.
    rate: Vec2,
    /// The cosine and sine of its turn about its middle.
    turn: Vec2,
    radius: f32,
    border: f32,
    kind: u32,
    blur: f32,
}

/// Quads that are drawn together. It lasts until the next batch's `start`.
struct Batch {
    start: usize,
    image: Option<Image>,
    surface: u32,
}

/// What is in force from a `push_clip` or a `push_transform` to its `pop`. All is in pixels.
#[derive(Clone, Copy)]
struct Scope {
    /// After the transform, and before it.
    screen_clip: Rect,
    clip: Rect,
    transform: UiTransform,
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
    batches: Vec<Batch>,
    scopes: Vec<Scope>,
    surface: u32,
    clears: u64,
    pub(crate) atlas: Atlas,
    typesetter: Typesetter,
}

impl Default for Ui {
    fn default() -> Self {
        let (quads, batches, scopes, atlas, typesetter) = Default::default();
        Self { scale: 1.0, quads, batches, scopes, surface: 0, clears: 0, atlas, typesetter }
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
        self.batches.clear();
        self.scopes.clear();
        (self.surface, self.clears) = (0, self.clears + 1);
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
        let (start, surface) = (self.quads.len(), self.surface);
        match self.batches.last_mut().filter(|last| last.surface == surface) {
            Some(Batch { image: own @ None, .. }) => *own = Some(image),
            Some(last) if last.image.as_ref() == Some(&image) => {}
            _ => self.batches.push(Batch { start, image: Some(image), surface }),
        }
        let crisp = style.filter == Filter::Nearest;
        self.add_box(rect, style, if crisp { Kind::CrispPicture } else { Kind::Picture });
    }

    /// Cuts what is added to `rect`, within any earlier clip, until [`Ui::pop_clip`]. One that is
    /// turned cuts to the upright box round it.
    pub fn push_clip(&mut self, rect: Rect) {
        let (outer, rect) = (self.scope(), rect.scaled(self.scale));
        let screen_clip = outer.screen_clip.overlap(outer.transform.bounds(rect).snapped());
        self.scopes.push(Scope { screen_clip, clip: outer.clip.overlap(rect), ..outer });
    }

    /// Ends the latest clip.
    pub fn pop_clip(&mut self) {
        self.scopes.pop();
    }

    /// Turns, scales and moves what is added, within any earlier transform, until [`Ui::pop_transform`].
    pub fn push_transform(&mut self, own: UiTransform) {
        let outer = self.scope();
        let transform = outer.transform.after(UiTransform { shift: own.shift * self.scale, ..own });
        self.scopes.push(Scope { transform, clip: Rect::EVERYWHERE, ..outer });
    }

    /// Ends the latest transform.
    pub fn pop_transform(&mut self) {
        self.scopes.pop();
    }

    /// Sends what is added from now on to the views whose [`surface`](crate::View::surface) is this
    /// number. 0, as at first, is the screen.
    pub fn set_surface(&mut self, surface: u32) {
        self.surface = surface;
    }

    /// Runs of quads that need at most one image, for a pass to draw. Each is an array of `Quad`,
    /// as `ui.wgsl` has it.
    pub fn batches(&self) -> impl Iterator<Item = (Option<&Image>, &[[u8; size_of::<Quad>()]])> {
        self.runs()
            .map(|(batch, run)| (batch.image.as_ref(), bytemuck::cast_slice(&self.quads[run])))
    }

    /// Those of one surface, as ranges of `Frame::ui_quads`.
    pub fn batches_on(&self, surface: u32) -> impl Iterator<Item = (Option<&Image>, Range<u32>)> {
        let own = self.runs().filter(move |(batch, _)| batch.surface == surface);
        own.map(|(batch, run)| (batch.image.as_ref(), run.start as u32..run.end as u32))
    }

    fn runs(&self) -> impl Iterator<Item = (&Batch, Range<usize>)> {
        let ends = self.batches.iter().skip(1).map(|next| next.start).chain([self.quads.len()]);
        self.batches.iter().zip(ends).map(|(batch, end)| (batch, batch.start..end))
    }

    /// Every quad, and what tells them from those of any other time or interface.
    #[cfg(feature = "gpu")]
    pub(crate) fn contents(&self) -> (&[u8], (u32, u64, usize)) {
        let version = (self.atlas.rows.identity(), self.clears, self.quads.len());
        (bytemuck::cast_slice(&self.quads), version)
    }

    fn scope(&self) -> Scope {
        let (clip, transform) = (Rect::new(0.0, 0.0, 1e9, 1e9), UiTransform::IDENTITY);
        self.scopes.last().copied().unwrap_or(Scope { screen_clip: clip, clip, transform })
    }

    fn clip(&self) -> Rect {
        self.scope().clip
    }

    fn add_box(&mut self, rect: Rect, style: &BoxStyle, kind: Kind) {
        let Some(mut quad) = self.quad(rect.scaled(self.scale), style, kind) else { return };
        let scale = self.scale * self.scope().transform.turn.length();
        (quad.radius, quad.blur) = (style.radius * scale, style.blur.max(0.0) * scale);
        if style.border > 0.0 {
            quad.border = (style.border * scale).round().max(1.0);
        }
        // A circle touches nothing, and would be squashed.
        if quad.turn == Vec2::X && quad.radius * 2.0 < quad.rect.size().max_element() {
            // A line thinner than a pixel is one pixel wide, and fainter.
            let (thinness, snapped) = (quad.rect.size().min(Vec2::ONE), quad.rect.snapped());
            quad.rect = Rect { max: snapped.max.max(snapped.min + 1.0), ..snapped };
            quad.fill.a *= thinness.element_product();
            quad.border_color.a *= thinness.element_product();
        }
        let size = quad.rect.size();
        match (kind, style.gradient, style.slice) {
            (Kind::Box, Some(Gradient { to, direction }), _) => {
                quad.detail = to.to_array();
                quad.rate = direction / direction.abs().dot(size).max(1e-6);
            }
            (Kind::Picture | Kind::CrispPicture, _, Some(NineSlice { source, size: whole })) => {
                let (source, whole) = (Vec4::from(source), whole * scale);
                let kept = Vec2::new(source.x + source.z, source.y + source.w) * whole;
                // Corners that would overlap shrink together.
                let whole = whole * (size / kept.max(size)).min_element();
                quad.detail = (source * Vec4::from((whole, whole))).into();
                quad.rate = whole.max(Vec2::splat(1e-3)).recip();
            }
            _ => {}
        }
        self.push(quad);
    }

    /// Adds a quad that is already in pixels, unless none of it would show.
    fn add(&mut self, rect: Rect, style: &BoxStyle, kind: Kind) {
        if let Some(quad) = self.quad(rect, style, kind) {
            self.push(quad);
        }
    }

    #[inline]
    fn quad(&self, own: Rect, style: &BoxStyle, kind: Kind) -> Option<Quad> {
        let Scope { screen_clip: clip, transform, .. } = self.scope();
        let reach = transform.bounds(own.grown(style.blur * self.scale));
        let (rect, turn) = transform.place(own);
        let is_sound = !rect.is_empty() && rect.min.is_finite() && rect.max.is_finite();
        let BoxStyle { fill, border_color, region, .. } = *style;
        let kind = kind as u32;
        (is_sound && !clip.overlap(reach).is_empty()).then(|| Quad {
            rect,
            clip,
            region,
            fill,
            border_color,
            turn,
            kind,
            ..Quad::zeroed()
        })
    }

    #[inline]
    fn push(&mut self, quad: Quad) {
        let (start, surface) = (self.quads.len(), self.surface);
        if self.batches.last().is_none_or(|last| last.surface != surface) {
            self.batches.push(Batch { start, image: None, surface });
        }
        self.quads.push(quad);
    }
}
