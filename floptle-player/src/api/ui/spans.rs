//! Reads a text that may be a list of spans. No string is ever read as markup.

use std::borrow::Cow;
use std::rc::Rc;

use floptle_luau::{FromScript, ScriptError, ScriptResult, Value};

use super::options::{MAX_TEXT, WEIGHTS, Wording, font_paths, want_fonts};
use crate::FileKind;
use crate::api::Call;
use crate::api::arguments::{Path, Rgba};
use crate::api::options::{OptionsExt, want};
use crate::ui::Piece;

/// A text as a script gives it.
enum Given<'a> {
    Plain(Cow<'a, str>),
    Spans(Vec<GivenSpan>),
}

/// A span whose files have yet to be asked for.
#[derive(Default)]
struct GivenSpan {
    text: String,
    look: Piece,
    fonts: Option<Vec<Path>>,
    image: Option<Path>,
}

impl<'a> FromScript<'a> for Given<'a> {
    fn from_script(value: Value<'a>) -> ScriptResult<Self> {
        match value.is_table() {
            true => value.read().map(Self::Spans),
            false => Ok(Self::Plain(value.read::<Wording>()?.0)),
        }
    }
}

impl FromScript<'_> for GivenSpan {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        if !value.is_table() {
            return Ok(Self { text: value.read::<Wording>()?.0.into(), ..Self::default() });
        }
        let own = value.options(&["text", "image", "color", "font", "weight"])?;
        let (text, image) =
            (own.get::<Option<Wording>>("text")?, own.get::<Option<Path>>("image")?);
        if text.is_some() == image.is_some() {
            return Err(ScriptError::new("a span must have either `text` or `image`"));
        }
        let color = own.get::<Option<Rgba>>("color")?.map(|color| color.0);
        let weight = own.maybe_number("weight", WEIGHTS)?.map(|weight| weight as f32);
        Ok(Self {
            text: text.map_or(" ".into(), |text| text.0.into()),
            look: Piece { color, weight, ..Piece::default() },
            fonts: own.given("font").map(|_| font_paths(&own)).transpose()?,
            image,
        })
    }
}

/// A text with the look of each of its spans, if it has any. A picture is a space in it.
pub(super) struct RichText<'a> {
    pub(super) text: Cow<'a, str>,
    pub(super) pieces: Option<Rc<[Piece]>>,
}

pub(super) fn rich_text<'a>(call: &mut Call<'a>) -> ScriptResult<RichText<'a>> {
    let spans = match call.arg("text")? {
        Given::Plain(text) => return Ok(RichText { text, pieces: None }),
        Given::Spans(spans) => spans,
    };
    let (mut whole, mut pieces) = (String::new(), Vec::new());
    for GivenSpan { text, mut look, fonts, image } in spans {
        if let Some(fonts) = fonts {
            let fonts = want_fonts(call, fonts)?;
            (look.arrived, look.fonts) = (call.world.assets.fonts(&fonts).len(), Some(fonts));
        }
        if let Some(image) = image {
            let path = want(call, image, FileKind::Picture)?;
            let size = super::picture_size(call.world, &path);
            look.picture = Some((path, size.x / size.y));
        }
        whole += &text;
        pieces.push(Piece { length: text.len(), ..look });
    }
    (whole.len() <= MAX_TEXT)
        .then(|| RichText { text: whole.into(), pieces: Some(pieces.into()) })
        .ok_or_else(|| ScriptError::new("the spans are over 100,000 bytes long"))
}
