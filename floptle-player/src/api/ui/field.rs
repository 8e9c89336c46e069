//! `ui.field`, which is the `typing` part.

use std::hint::black_box;
use std::rc::Rc;

use floptle_luau::ScriptResult;
use floptle_render::Rect;
use glam::Vec2;

use super::options::{BODY, LETTERING, WIDGET, add, options, words};
use crate::Request;
use crate::api::options::OptionsExt;
use crate::api::{Call, Library};
use crate::input::pixels_per_unit;
use crate::ui::editor::{Editor, Field};
use crate::ui::field::{PAINT, Writing};
use crate::ui::{Kind, LINE_HEIGHT};
use crate::world::World;

static FLOPTLE_PART_TYPING: Option<fn(Library) -> Library> =
    Some(|library| library.function("field", field));

const LONGEST: f64 = 10_000.0;

pub(super) fn add_to(library: Library) -> Library {
    match black_box(&FLOPTLE_PART_TYPING) {
        Some(add) => add(library),
        None => library,
    }
}

fn field(call: &mut Call) -> ScriptResult<(String, bool)> {
    let mut text = words(call, "text")?.into_owned();
    let own = options(call, &[LETTERING, BODY, WIDGET, &["limit", "lines"]])?;
    let lines = own.single("lines", 1.0..=1000.0, 1.0)?.floor();
    let is_multiline = lines > 1.0;
    let limit =
        own.number("limit", 0.0..=LONGEST, if is_multiline { 1000.0 } else { 24.0 })? as usize;
    let mut element = super::widget(call, &own, Kind::Field, &text)?.painted_by(PAINT);
    element.sizing.natural.y += (lines - 1.0) * element.look.lettering.size * LINE_HEIGHT;
    let index = add(call, &own, element)?;

    let writing = edit(call.world, index, &mut text, limit, is_multiline);
    let is_confirmed = writing.edited.as_ref().is_some_and(|edited| edited.is_confirmed);
    let element = &mut call.world.ui.building.elements[index];
    element.writing = Some(Rc::new(writing));
    if *element.words.text != *text {
        element.words.text = text[..].into();
    }
    Ok((text, is_confirmed))
}

/// The interface has one editor, which goes to each field that takes the focus.
fn edit(
    world: &mut World,
    index: usize,
    text: &mut String,
    limit: usize,
    is_multiline: bool,
) -> Writing {
    let World { ui, input, assets, tools, .. } = world;
    let (element, mut writing) =
        (&ui.building.elements[index], Writing { is_multiline, edited: None });
    let kept = ui.editor.take_if(|(id, _)| *id == element.id).and_then(|it| it.1.downcast().ok());
    let mut editor: Rc<Editor> = match kept {
        None if !element.touch.has_focus => return writing,
        kept => kept.unwrap_or_default(),
    };
    if !element.touch.has_focus {
        Rc::make_mut(&mut editor).leave(text, limit);
        ui.editor = Some((element.id, editor));
        return writing;
    }

    // A layout gives it its place only later, so the last tick's stands in.
    let (earlier, lettering) = (ui.earlier(element), &element.look.lettering);
    let rect = earlier.map_or(element.rect, |earlier| earlier.rect);
    let room = writing.room(rect, lettering);
    let fonts = assets.fonts(&lettering.fonts);
    let mut style = lettering.style(&fonts, is_multiline.then_some(room.size().x));
    style.align = writing.align(lettering);
    let line_height = (lettering.size * LINE_HEIGHT).max(1.0);
    let mut field = Field {
        limit,
        is_multiline,
        is_entered: earlier.is_some_and(|earlier| !earlier.touch.has_focus),
        room: room.size(),
        alignment: f32::from(style.align as u8) / 2.0,
        line_height,
        pointer: element.touch.grip.map(|(at, _)| rect.min + at - room.min),
        is_held: element.touch.is_held,
        clusters: &mut |text| tools.ruler.borrow_mut().clusters(text, &style),
    };
    let mut edited = Rc::make_mut(&mut editor).edit(text, &mut field, input);
    edited.has_lines_beyond =
        edited.has_lines_beyond.map(|has| has || is_multiline && input.modifiers().shift);

    let (min, scale) = (room.min + edited.caret, pixels_per_unit(input.pixels, input.design));
    let caret = Rect { min: min * scale, max: (min + Vec2::new(1.0, line_height)) * scale };
    ui.editor = Some((element.id, editor));
    (ui.is_typing, ui.caret) = (true, Some(caret));
    edited.copied.take().into_iter().for_each(|text| world.ask(Request::Copy(text)));
    writing.edited = Some(edited);
    writing
}
