//! Paints a text field.

use floptle_render::{Align, Rect};
use glam::Vec2;

use super::editor::Edited;
use super::paint::{self, Painter};
use super::{Element, LINE_HEIGHT, Lettering, Paint, Text};

/// The space above and below the text of a field of several lines.
const MARGIN: f32 = 12.0;

/// What a field has besides its text.
pub(crate) struct Writing {
    pub(crate) is_multiline: bool,
    /// While it has the focus.
    pub(crate) edited: Option<Edited>,
}

impl Writing {
    /// The space for the text of a field that fills `rect`.
    pub(crate) fn room(&self, rect: Rect, lettering: &Lettering) -> Rect {
        let margin = Vec2::new(lettering.size * 0.6, if self.is_multiline { MARGIN } else { 0.0 });
        let margin = margin.min(rect.size() / 4.0);
        Rect { min: rect.min + margin, max: rect.max - margin }
    }

    pub(crate) fn align(&self, lettering: &Lettering) -> Align {
        lettering.align.unwrap_or(if self.is_multiline { Align::Left } else { Align::Center })
    }

    /// Whether a push this way moves the caret to another line, and so not the focus.
    pub(super) fn keeps(&self, way: Vec2) -> bool {
        let beyond = self.edited.as_ref().map_or([false; 2], |edited| edited.has_lines_beyond);
        way.y != 0.0 && beyond[usize::from(way.y > 0.0)]
    }
}

pub(crate) const PAINT: Painter = |element, out| {
    let Element { rect, look, words, writing, .. } = element;
    let shade = if look.picture.is_some() { 1.0 } else { 0.4 };
    paint::body_in(element, look.body.fill.scaled(shade), out);
    let Some(writing) = writing else { return };
    let (room, align) = (writing.room(*rect, &look.lettering), writing.align(&look.lettering));
    let mut text = Text {
        at: room.min + Vec2::X * room.size().x * f32::from(align as u8) / 2.0,
        text: words.text.clone(),
        wrap: writing.is_multiline.then_some(room.size().x),
        lettering: Lettering { align: Some(align), ..look.lettering.clone() },
    };
    out.push(Paint::Clip(room.grown(2.0).overlap(*rect)));
    let boxes = |all: &[Rect], fill, out: &mut Vec<Paint>| {
        out.extend(all.iter().map(|own| paint::plain(own.moved(room.min), fill, 0.0)));
    };
    match &writing.edited {
        Some(Edited { shown, origin, selection, marks, .. }) => {
            boxes(selection, look.accent.with_alpha(0.6), out);
            out.push(Paint::Text(Text { at: room.min + *origin, text: shown[..].into(), ..text }));
            boxes(marks, look.lettering.color, out);
        }
        None => {
            let spare = room.size().y - look.lettering.size * LINE_HEIGHT;
            text.at.y += if writing.is_multiline { 0.0 } else { spare / 2.0 };
            out.push(Paint::Text(text));
        }
    }
    out.push(Paint::End);
};
