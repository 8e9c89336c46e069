//! Texts made of pieces, each with a colour, a font or a picture of its own.

use std::rc::Rc;

use floptle_fs::GamePath;
use floptle_render::{Color, Image, Inline, Span};

use super::Lettering;
use crate::assets::Assets;

/// The look of the next `length` bytes of a text.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Piece {
    pub(crate) length: usize,
    pub(crate) color: Option<Color>,
    pub(crate) weight: Option<f32>,
    pub(crate) fonts: Option<Rc<[GamePath]>>,
    /// How many of those had arrived, so that the text is measured again when more have.
    pub(crate) arrived: usize,
    /// Shown in the place of those bytes, and this many times as wide as it is high.
    pub(crate) picture: Option<(GamePath, f32)>,
}

impl Lettering {
    /// Hands `text` to `set` in its spans. A part of the text that they were made for is one plain span.
    pub(crate) fn with_spans(
        &self,
        text: &str,
        assets: &Assets,
        image_of: &mut dyn FnMut(&GamePath) -> Option<Image>,
        set: &mut dyn FnMut(&[Span]),
    ) {
        let is_whole = |all: &&[Piece]| all.iter().map(|it| it.length).sum::<usize>() == text.len();
        let Some(pieces) = self.pieces.as_deref().filter(is_whole) else {
            return set(&[text.into()]);
        };
        let files = Vec::from_iter(pieces.iter().map(|Piece { fonts, picture, .. }| {
            (
                fonts.as_ref().map(|it| assets.fonts(it)),
                picture.as_ref().and_then(|it| image_of(&it.0)),
            )
        }));
        let (mut spans, mut rest) = (Vec::new(), text);
        for (piece, (fonts, image)) in pieces.iter().zip(&files) {
            let (own, after) = rest.split_at_checked(piece.length).unwrap_or_default();
            let content = match piece.picture {
                Some((_, width)) => Inline::Picture(image.as_ref(), width),
                None => Inline::Text(own),
            };
            let color = piece.color.map(|color| color.with_alpha(color.a * self.color.a));
            spans.push(Span {
                color,
                weight: piece.weight,
                fonts: fonts.as_deref(),
                ..Span::new(content)
            });
            rest = after;
        }
        set(&spans);
    }
}
