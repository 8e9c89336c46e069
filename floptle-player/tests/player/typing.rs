//! A text field's editor, and spans.

use std::sync::Arc;

use floptle_player::{Event, Game, Options, Request};

use crate::support::{Play, key, project};

/// A field over a button. Its text starts at x 44.8, and its first line's middle is at y 58.
struct Form(Play);

impl Form {
    fn new(text: &str, options: &str) -> Self {
        let main = format!(
            "local text = '{text}'
            function drawUi()
                ui.panel({{ width = 376, height = 400 }}, function()
                    local isDone
                    text, isDone = ui.field(text, {{ align = 'left', {options} }})
                    if input.pressed('F2') then text = text:upper() end
                    print(text .. (isDone and '!' or '') .. (ui.button('OK') and ' OK' or ''))
                end)
            end"
        );
        let mut options = Options::lockstep(None);
        options.rewind = 2;
        let mut play = Play::open(Game::open(Arc::new(project(&main))).unwrap(), options);
        (0..2).for_each(|_| drop(play.tick([])));
        Self(play)
    }

    fn tick(&mut self, events: impl IntoIterator<Item = Event>) -> String {
        self.0.tick(events).join("\n")
    }

    /// Each word is a chord such as `ShiftLeft+End`, or after a `'` text to type. Each takes a tick.
    fn press(&mut self, words: &str) -> String {
        let results = words.split(' ').map(|word| match word.strip_prefix('\'') {
            Some(text) => self.tick([Event::Text(text.replace('_', " "))]),
            None => self.tick(
                [true, false].iter().flat_map(|&down| word.split('+').map(move |it| key(it, down))),
            ),
        });
        results.reduce(|_, later| later).unwrap()
    }

    fn copied(&mut self) -> Option<String> {
        let mut requests = self.0.runtime.take_requests().into_iter();
        requests.find_map(|it| if let Request::Copy(text) = it { Some(text) } else { None })
    }
}

#[test]
fn the_caret_moves_by_letters_and_words_and_typing_replaces_the_selection() {
    let mut form = Form::new("one two 👨‍👩‍👧e\u{301}", "");
    assert_eq!(form.press("'\u{8} ArrowLeft 'x"), "one two x👨‍👩‍👧");
    assert_eq!(form.press("Delete Home ControlLeft+ArrowRight ',"), "one, two x");
    assert_eq!(form.press("ShiftLeft+AltLeft+ArrowRight '_2"), "one, 2 x");
    assert_eq!(form.press("End ControlLeft+Backspace"), "one, 2 ");
    assert_eq!(form.press("ShiftLeft+Home ArrowLeft '> F2 '>"), ">>ONE, 2 ");
    assert_eq!(form.press("MetaLeft+KeyA 'new Enter"), "new!");

    let mut hebrew = Form::new("אב", "");
    assert_eq!(hebrew.press("ArrowRight 'ג"), "אגב");
}

#[test]
fn a_key_that_is_held_repeats() {
    let mut form = Form::new("abcdef", "");
    assert_eq!(form.tick([key("Home", true), key("Delete", true)]), "bcdef");
    let texts = Vec::from_iter((0..40).map(|_| form.tick([])));
    assert_eq!([&texts[25], &texts[39]], ["bcdef", ""]);
}

#[test]
fn undo_takes_back_a_word_at_a_time_by_the_layouts_own_z() {
    let mut form = Form::new("", "");
    assert_eq!(form.press("'a 'b '_ 'c '\u{8} ControlLeft+KeyZ"), "ab c");
    assert_eq!(form.press("ControlLeft+KeyZ"), "ab");
    assert_eq!(form.press("ControlLeft+KeyZ ControlLeft+KeyZ ControlLeft+ShiftLeft+KeyZ"), "ab");
    let label = |code: &str, label| Event::KeyLabel { key: code.parse().unwrap(), label };
    form.tick([label("KeyY", 'z'), label("KeyZ", 'y'), label("KeyA", 'ф')]);
    assert_eq!(form.press("ControlLeft+KeyZ"), "ab c");
    assert_eq!(form.press("ControlLeft+KeyA 'x ControlLeft+KeyY"), "ab c");
}

#[test]
fn text_is_cut_copied_and_pasted_within_the_limit() {
    let mut form = Form::new("abc", "limit = 8");
    form.press("ControlLeft+KeyC");
    assert_eq!(form.copied(), None);
    assert_eq!(form.press("ShiftLeft+ArrowLeft ControlLeft+KeyX"), "ab");
    assert_eq!(form.copied().unwrap(), "c");
    assert_eq!(form.tick([Event::Paste("\r\n1\r\n2\u{0}3\r\n".into())]), "ab1 23");
    assert_eq!(form.tick([Event::Paste("4🇯🇵".into())]), "ab1 234");

    let mut play = Play::lockstep("function update() app.copy('XK42') end");
    play.tick([]);
    assert_eq!(play.runtime.take_requests(), [Request::Copy("XK42".into())]);
}

#[test]
fn what_is_being_composed_joins_the_text_when_it_is_chosen_or_left() {
    let (mut form, compose) = (Form::new("ab", ""), |text: &str| Event::Compose(text.into()));
    form.press("ShiftLeft+ArrowLeft");
    assert_eq!(form.tick([compose("n"), compose("ねこ")]), "a");
    assert_eq!(form.tick([compose(""), Event::Text("猫".into())]), "a猫");
    form.tick([compose("だ")]);
    assert_eq!(form.press("Tab"), "a猫だ");
}

#[test]
fn arrows_go_through_a_fields_lines_before_they_leave_it() {
    let mut form = Form::new("", "lines = 3");
    assert_eq!(form.press("'wide Enter 'i Enter 'wide ArrowUp ArrowUp '1"), "wide1\ni\nwide");
    assert_eq!(form.press("ArrowDown Home '2 ControlLeft+Enter"), "wide1\n2i\nwide!");
    assert_eq!(form.press("ArrowDown ArrowDown Enter"), "wide1\n2i\nwide OK");
}

#[test]
fn a_pointer_places_the_caret_drags_a_selection_and_picks_a_word() {
    let mut form = Form::new("mmm mmm mmm", "");
    let at = |x: f32, down| [Event::Mouse([44.8 + x, 58.0]), key("MouseLeft", down)];
    // An m is 21.3 wide, and a space 8.
    form.tick(at(23.0, true));
    form.tick(at(92.0, false));
    form.press("ControlLeft+KeyC");
    assert_eq!(form.copied().unwrap(), "mm m");
    (0..30).for_each(|_| drop(form.tick([])));
    [true, false, true, false].into_iter().for_each(|down| drop(form.tick(at(110.0, down))));
    assert_eq!(form.press("'x"), "mmm x mmm");
}

#[test]
fn a_long_text_scrolls_to_keep_the_caret_in_its_field() {
    let mut form = Form::new(&"m".repeat(60), "limit = 99");
    let caret = |form: &mut Form| {
        let mut requests = form.0.runtime.take_requests().into_iter();
        requests
            .find_map(|it| if let Request::Caret([x, ..]) = it { Some(x.round()) } else { None })
    };
    assert_eq!(caret(&mut form), Some(329.0));
    form.press("Home");
    assert_eq!(caret(&mut form), Some(45.0));
}

#[test]
fn spans_are_measured_as_one_text_and_no_string_is_markup() {
    let mut play = Play::lockstep(
        "assets.preload({ 'art/gem.png' })
        local function width(text) return math.round((ui.measure(text, { size = 21, weight = 700, outline = 2 }))) end
        function drawUi()
            print(width({ 'a', { text = '<b>', color = '#f00', weight = 900 }, 1 }) == width('a<b>1'))
            print(width({ 'a', { image = 'art/gem.png' } }) - width('a'), width({}))
            print(pcall(ui.text, { { color = '#f00' } }))
            ui.text({ 'a', { image = 'art/gem.png' } }, { outline = 2, outlineColor = '#00f', shadow = true })
            ui.button({ { image = 'art/gem.png' }, ' Buy' })
        end",
    );
    let printed = play.tick([]);
    assert_eq!(printed[..2], ["true", "21\t0"]);
    assert!(printed[2].contains("either `text` or `image`"), "{printed:?}");
}
