//! Layout, scrolling and the widgets, by mouse, touch, keys and pad. Every game here is played twice,
//! once with rewinding.

use std::sync::Arc;

use floptle_player::{Event, Game, Options, Request};

use crate::support::{Play, key, project};

/// `box(id)` prints where an element is, and `say` prints what has changed.
const HELPERS: &str = "
    local said = {}
    local function say(name, value) if said[name] ~= value then said[name] = value print(`{name} {value}`) end end
    local function box(...)
        for _, id in { ... } do
            local it = ui.state(id)
            if time.ticks == 2 then print(math.round(it.x), math.round(it.y), math.round(it.width), math.round(it.height)) end
        end
    end
    local function button(name, options) if ui.button(name, options) then print(name) end end
";

struct Twins([Play; 2]);

impl Twins {
    /// After its first tick.
    fn new(main: &str) -> Self {
        let mut twins = Self([0, 3].map(|rewind| {
            let mut options = Options::lockstep(None);
            options.rewind = rewind;
            Play::open(Game::open(Arc::new(project(&format!("{HELPERS}{main}")))).unwrap(), options)
        }));
        twins.tick([]);
        twins
    }

    /// What was printed, in one line.
    fn tick(&mut self, events: impl IntoIterator<Item = Event>) -> String {
        let events = Vec::from_iter(events);
        let [plain, rewound] =
            self.0.each_mut().map(|play| (play.tick(events.clone()), play.runtime.digest()));
        assert_eq!(plain, rewound);
        plain.0.join(", ").replace('\t', " ")
    }

    fn wait(&mut self, ticks: u32) -> String {
        let printed = (0..ticks).map(|_| self.tick([])).filter(|line| !line.is_empty());
        printed.last().unwrap_or_default()
    }

    /// Taps each in a tick of its own, and gives what the last printed.
    fn tap(&mut self, codes: &str) -> String {
        codes
            .split(' ')
            .map(|code| self.tick([key(code, true), key(code, false)]))
            .fold(String::new(), |_, last| last)
    }

    fn pad(&mut self, button: u8) -> String {
        self.tick([1.0, 0.0].map(|value| Event::PadButton { pad: 0, button, value }))
    }

    fn click(&mut self, x: f32, y: f32) -> String {
        self.tick([Event::Mouse([x, y]), key("MouseLeft", true), key("MouseLeft", false)])
    }

    fn finger(&mut self, x: f32, y: f32, down: bool) -> String {
        self.tick([Event::Touch { finger: 7, pos: [x, y], down }])
    }

    fn quads(&mut self) -> usize {
        self.0[0].runtime.stage([1280, 720]).scene.ui.batches().map(|batch| batch.1.len()).sum()
    }
}

fn boxes(draw: &str) -> String {
    Twins::new(&format!("function drawUi() {draw} end")).tick([])
}

#[test]
fn rows_and_columns_fit_grow_align_and_wrap() {
    let cell = "local function cell(id, width, height) ui.panel({ id = id, width = width, height = height, padding = 0 }) end";
    for (draw, places) in [
        (
            "ui.row({ id = 'r', gap = 10, padding = 5, anchor = 'bottomRight' }, function() cell('a', 40, 20) cell('b', 60, 40) end) box('r', 'a', 'b')",
            "1160 670 120 50, 1165 685 40 20, 1215 675 60 40",
        ),
        (
            "ui.row({ width = '50%', gap = 0 }, function() cell('a', 40, 9) cell('b', 'grow', 'grow')
                ui.row({ id = 'c', width = 'grow', grow = 2, height = 30 }) end) box('b', 'c')",
            "40 0 200 30, 240 0 400 30",
        ),
        (
            "ui.column({ width = 200, height = 100, align = 'end', justify = 'between' }, function() cell('a', 9, 9) cell('b', '25%', 10) end) box('a', 'b')",
            "191 0 9 9, 150 90 50 10",
        ),
        (
            "ui.row({ id = 'r', wrap = true, maxWidth = 250 }, function() for i = 1, 3 do cell(i, 100, 20) end end) box(2, 3)",
            "110 0 100 20, 0 30 100 20",
        ),
        (
            "ui.grid({ width = 300, columns = { 50, 'grow' }, gap = 4 }, function() for i = 1, 4 do cell(i, nil, 20) end end) box(2, 3)",
            "54 0 246 20, 0 24 50 20",
        ),
        (
            "ui.panel({ width = 400, height = 400 }, function() ui.row({ id = 'r' }, function() cell('a', 100, 50) end) ui.button('x', { id = 'b' }) end) box('r', 'b')",
            "150 28 100 50, 40 92 320 60",
        ),
        (
            "ui.panel({ id = 'p', anchor = 'center', height = 'fit' }, function() ui.button('x') ui.button('y')
                ui.panel({ id = 'c', anchor = 'topRight', x = 8, width = 10, height = 10, padding = 0 }) end) box('p', 'c')",
            "452 265 376 190, 798 293 10 10",
        ),
        ("ui.setSize(320, 180) ui.panel({ id = 'p' }) box('p')", "0 0 320 180"),
    ] {
        assert_eq!(boxes(&format!("{cell} {draw}")), places, "{draw}");
    }
}

#[test]
fn text_wraps_where_it_must_and_is_as_large_as_it_measures() {
    let printed = boxes(
        "local words = 'one two three four five six seven'
         ui.column({ maxWidth = 200 }, function() ui.text(words, { id = 't' }) end)
         local _, height = ui.measure(words, { width = 200 })
         ui.row({}, function() ui.text(words, { id = 'u' }) end)
         if time.ticks == 2 then print(height > 100, ui.state('t').height == height, ui.state('u').width == ui.measure(words)) end",
    );
    assert_eq!(printed, "true true true");
}

#[test]
fn sizes_of_zero_draw_nothing_and_the_rest_is_drawn() {
    let mut game = Twins::new(
        "function drawUi()
            for _, size in { { width = 0 }, { height = 0 }, { width = -5 } } do
                ui.panel(size, function() ui.text('in') end)
                ui.text('a', size) ui.image('art/gem.png', size) ui.button('a', size) ui.slider('a', 1, size)
                ui.field('a', size) ui.stick(size) ui.progress(1, size) ui.toggle('a', true, size)
            end
            ui.text('a', { size = 0 })
            ui.panel({ width = 9, height = 9 })
        end",
    );
    game.wait(2);
    assert_eq!(game.quads(), 1);
}

const GRID: &str = "local extra = false
    function drawUi()
        extra = extra or input.pressed('KeyE')
        ui.column({}, function()
            if extra then ui.row({}, function() button('New') end) end
            ui.grid({ columns = 3 }, function() for i = 1, 6 do button(`b{i}`, { width = 100, disabled = i == 3 }) end end)
            button('Back')
        end)
    end";

#[test]
fn focus_moves_by_position_and_survives_a_change_of_layout() {
    let mut game = Twins::new(GRID);
    assert_eq!(game.tap("ArrowRight ArrowDown Enter"), "b5");
    assert_eq!(game.tap("KeyE KeyA Enter"), "b5");
    assert_eq!(game.tap("ArrowRight ArrowRight Enter"), "b6");
    assert_eq!(game.tap("ArrowDown Enter"), "Back");
    assert_eq!(game.tap("ArrowDown Enter"), "New", "it goes round");
    assert_eq!(game.tap("Tab Tab Tab Enter"), "b4", "and passes over what is disabled");
    assert_eq!(game.click(270.0, 100.0), "");
    assert_eq!(game.click(150.0, 100.0), "b2");
}

const FORM: &str = "local tab, on, level, size = 'A', false, 1, 4
    function drawUi()
        ui.column({ width = 400 }, function()
            tab = ui.tabs(tab, { 'A', 'B' })
            on = ui.toggle('On', on)
            level = ui.choice('', level, { 'low', 'middle', 'high' })
            size = ui.slider('Size', size, { min = 2, max = 10, step = 2 })
            if ui.imageButton('art/gem.png') then print('gem') end
            if ui.row({ interactive = true, height = 60 }, function() say('over', ui.state().hovered) ui.text('own') end) then print('own') end
        end)
        say('tab', tab) say('on', on) say('level', level) say('size', size)
    end";

#[test]
fn each_widget_works_by_mouse_touch_keys_and_pad() {
    let steps = [
        (100.0, 30.0, "tab B"),
        (100.0, 100.0, "on true"),
        (20.0, 170.0, "level 3"),
        (290.0, 240.0, "size 8"),
        (40.0, 320.0, "gem"),
    ];
    let (mut mouse, mut touch) = (Twins::new(FORM), Twins::new(FORM));
    for (x, y, printed) in steps {
        assert_eq!(mouse.click(x, y), printed);
        assert_eq!(touch.finger(x, y, true) + &touch.finger(x, y, false), printed);
    }
    assert_eq!(mouse.click(300.0, 400.0), "over true, own");

    let mut keys = Twins::new(FORM);
    let taps = [
        "ArrowRight Enter",
        "ArrowDown Space",
        "ArrowDown ArrowLeft",
        "ArrowDown ArrowRight ArrowRight",
        "ArrowDown Enter",
    ];
    assert_eq!(taps.map(|codes| keys.tap(codes)), steps.map(|step| step.2));
    let mut pad = Twins::new(FORM);
    let printed = [5, 13, 0, 13, 15, 13, 14, 13, 0, 13, 0].map(|button| pad.pad(button));
    assert_eq!(printed.join("|"), "tab B||on true||level 2||size 2||gem||own");
}

#[test]
fn a_dialog_takes_every_input_and_gives_the_focus_back() {
    let mut game = Twins::new(
        "local asks = false
        function drawUi()
            ui.column({}, function()
                button('First')
                asks = ui.button('Quit') or asks
                if asks and ui.dialog({}, function() button('Yes') end) then asks = false print('left') end
                button('Last')
            end)
        end",
    );
    assert_eq!(game.tap("ArrowDown Enter Enter"), "Yes");
    assert_eq!(game.click(640.0, 310.0), "", "its own padding");
    assert_eq!(game.click(20.0, 160.0), "left");
    assert_eq!(game.tap("KeyA Enter Escape"), "left");
    assert_eq!(game.tap("KeyA ArrowDown Enter"), "Last");
}

const LIST: &str = "function drawUi()
        local built = 0
        local offset = ui.list({ count = 100000, rowSize = 50, height = 300, scrollTo = if input.pressed('KeyJ') then 90000 else nil }, function(row)
            built += 1
            button(`row {row}`, { width = 'grow', height = 'grow' })
        end)
        assert(built <= 8)
        say('at', math.round(offset))
    end";

#[test]
fn a_list_builds_only_the_rows_in_sight_and_scrolls_by_wheel_bar_keys_and_stick() {
    let mut game = Twins::new(LIST);
    assert_eq!(game.tick([Event::Mouse([99.0, 99.0]), Event::Wheel(-2.0)]), "at 180");
    assert_eq!(game.click(99.0, 10.0), "row 4");
    game.tick([key("ArrowDown", true)]);
    game.wait(24 + 5 * 18);
    assert_eq!(
        game.tick([key("ArrowDown", false), key("Enter", true), key("Enter", false)]),
        "row 24"
    );
    assert_eq!(game.tap("End"), "at 5999690");
    assert_eq!(game.click(99.0, 299.0), "row 100000");
    assert_eq!(game.tap("KeyJ"), "at 5399940");
    assert_eq!(game.click(99.0, 1.0), "row 90000");
    assert_eq!(game.tap("Home PageDown"), "at 270");
    let stick = |value| [Event::PadAxis { pad: 0, axis: 3, value }];
    assert_eq!(game.tick(stick(-1.0)), "at 250");
    game.tick(stick(0.0));
    game.tap("Home");
    game.tick([Event::Mouse([312.0, 9.0]), key("MouseLeft", true)]);
    assert_eq!(game.tick([Event::Mouse([312.0, 139.0])]), "at 2999845");
}

#[test]
fn a_finger_flings_a_list_and_presses_nothing_on_the_way() {
    let mut game = Twins::new(LIST);
    game.finger(99.0, 290.0, true);
    let printed = [260.0, 230.0, 200.0].map(|y| game.finger(99.0, y, true));
    assert_eq!(printed, ["at 30", "at 60", "at 90"]);
    assert_eq!(game.finger(99.0, 200.0, false), "");
    assert_eq!(game.wait(200), "at 611");
    assert_eq!(game.finger(99.0, 20.0, true) + &game.finger(102.0, 22.0, false), "row 11");
}

#[test]
fn a_scroll_of_text_gives_way_to_the_screen_follows_its_end_and_takes_the_keys() {
    let mut game = Twins::new(
        "local lines = 30
        function drawUi()
            lines += if input.pressed('KeyM') then 1 else 0
            ui.column({ gap = 0 }, function()
                say('at', (ui.scroll({ gap = 0, follow = true }, function() for i = 1, lines do ui.text(i) end end)))
                button('Close')
            end)
        end",
    );
    assert_eq!(game.tick([]), "at 390");
    assert_eq!(game.tap("KeyM KeyA"), "at 425");
    assert_eq!(game.tap("ArrowUp"), "at 365");
    assert_eq!(game.tap("KeyM KeyA"), "");
    assert_eq!(game.tap("ArrowDown ArrowDown ArrowDown Enter"), "Close");
}

const BAG: &str = "local items = { 'art/gem.png' }
    function drawUi()
        ui.grid({ columns = 2 }, function()
            for slot = 1, 4 do
                if ui.imageButton(items[slot]) then print('used', slot) end
                ui.drag(items[slot] and slot)
                local from = ui.drop()
                if from then items[from], items[slot] = items[slot], items[from] print(from, 'to', slot) end
                ui.tooltip(items[slot] and function()
                    ui.text('A gem')
                    if ui.state().y > 0 then say('tip', `{slot} {ui.state().y}`) end
                end)
            end
        end)
    end";

#[test]
fn things_are_dragged_by_mouse_touch_keys_and_pad() {
    let mut game = Twins::new(BAG);
    game.tick([Event::Mouse([40.0, 40.0]), key("MouseLeft", true)]);
    let at_rest = game.quads();
    game.tick([Event::Mouse([130.0, 40.0])]);
    assert_eq!(game.quads(), at_rest + 2, "its box and its picture follow the mouse");
    assert!(game.0[0].runtime.has_interface_at([900.0, 40.0]));
    assert_eq!(game.tick([key("MouseLeft", false)]), "1 to 2");
    let path = [(130.0, 40.0, true), (120.0, 90.0, true), (130.0, 130.0, false)];
    assert_eq!(path.map(|(x, y, down)| game.finger(x, y, down)).concat(), "2 to 4");
    assert_eq!(game.tap("ArrowDown Space ArrowLeft Escape Enter"), "used 3");
    assert_eq!(game.tap("ArrowRight Space ArrowLeft Enter"), "4 to 3");
    game.wait(1);
    assert_eq!([2, 12, 0].map(|button| game.pad(button)).concat(), "3 to 1");
    assert_eq!(game.pad(0), "used 1");
}

#[test]
fn a_tooltip_follows_a_rest_of_the_mouse_a_finger_or_the_focus() {
    let mut game = Twins::new(BAG);
    assert_eq!(game.wait(20), "");
    assert_eq!(game.wait(9), "tip 1 102");
    let mut game = Twins::new(BAG);
    game.finger(40.0, 40.0, true);
    assert_eq!(game.wait(40), "tip 1 102");
    assert_eq!(game.finger(40.0, 40.0, false), "", "a long press is no click");
    let mut game = Twins::new(BAG);
    game.tick([Event::Mouse([900.0, 40.0])]);
    assert_eq!(game.wait(40), "");
    game.tap("ArrowRight ArrowLeft");
    assert_eq!(game.wait(40), "tip 1 102");
}

#[test]
fn a_transition_ends_and_then_the_screen_stands_still() {
    let mut game = Twins::new(
        "ui.style('button', { image = 'art/gem.png', slice = 8, shadow = true, transition = 0.1, whenHovered = { scale = 1.2 } })
        function drawUi() ui.row({ x = 99 }, function() ui.button('Go', { whenNew = { opacity = 0 } }) end) end",
    );
    let changes = |game: &mut Twins| {
        (0..20)
            .filter(|_| (game.tick([]), game.0[0].runtime.stage([1280, 720]).has_changed()).1)
            .count()
    };
    assert!(changes(&mut game) >= 5);
    assert_eq!(changes(&mut game), 0);
    game.tick([Event::Mouse([120.0, 20.0])]);
    assert_eq!(changes(&mut game), 6, "five ticks, and the look that finds it still");
}

/// The left edge of the first quad.
fn first_edge(play: &mut Play) -> f32 {
    let stage = play.runtime.stage([1280, 720]);
    let quad = stage.scene.ui.batches().next().unwrap().1[0];
    f32::from_ne_bytes(quad[..4].try_into().unwrap())
}

#[test]
fn labels_hold_still_on_a_moving_node_between_ticks() {
    for draw in [
        "local x, y = camera:project(box.pos) ui.panel({ x = x, y = y, width = 9, height = 9 })",
        "ui.pin(box, { anchor = 'topLeft' }, function() ui.progress(0.5) end)",
    ] {
        // The box moves 8 units of the screen in a tick.
        let mut play = Play::live(&format!(
            "camera.orthographic = 720 local box = scene.spawn({{ shape = 'box' }})
            function update() box.pos += vec3(8, 0, 0) end function drawUi() {draw} end"
        ));
        play.frame(3.0, []);
        let edges = [0.25; 6].map(|ticks| (play.frame(ticks, []), first_edge(&mut play)).1);
        assert_eq!(edges, [658.0, 660.0, 662.0, 664.0, 666.0, 668.0], "{draw}");
    }
}

#[test]
fn a_surface_is_clicked_through_the_camera_from_its_front_and_within_reach() {
    let mut game = Twins::new(
        "local wall = scene.spawn({ shape = 'plane', pos = vec3(0, 1, 0), angles = vec3(math.pi / 2, 0, 0), scale = vec3(4, 1, 2) })
        function drawUi()
            if input.pressed('KeyF') then camera.pos += vec3(0, 0, 2) end
            ui.surface(wall, 'wall.view', { width = 400, height = 200, reach = 6 }, function()
                button('Corner', { anchor = 'topRight', width = 100, height = 50 })
                button('Middle', { anchor = 'center', width = 50, height = 50 })
            end)
            if time.ticks == 2 then print(camera:project(vec3(1.5, 1.75, 0))) end
        end",
    );
    let place = Vec::from_iter(game.tick([]).split(' ').map(|it| it.parse::<f32>().unwrap()));
    assert_eq!(game.click(place[0], place[1]), "Corner");
    assert_eq!(game.click(place[0], 720.0 - place[1]), "");
    game.tick([Event::PointerLocked(true)]);
    assert_eq!(game.click(place[0], place[1]), "Middle");
    game.tap("KeyF");
    assert_eq!(game.click(640.0, 360.0), "");
}

#[test]
fn a_screen_reader_is_told_of_the_menu_alone() {
    let mut game = Twins::new(&format!(
        "{FORM} local form = drawUi function drawUi() ui.text(time.ticks) form() end"
    ));
    game.tap("ArrowDown Space");
    let menu = game.0[0].runtime.describe_menu();
    let lines =
        menu.lines().map(|line| line.split('\t').skip(1).take(5).collect::<Vec<_>>().join("|"));
    assert_eq!(
        Vec::from_iter(lines),
        [
            "tab|A||c|0",
            "tab|B|||0",
            "switch|On||fc|20",
            "spinbutton||low||0",
            "slider|Size|4||25",
            "button||||0",
            "button|own|||0"
        ]
    );
}

#[test]
fn the_settings_screen_changes_and_saves_each_setting() {
    let mut game = Twins::new(
        "input.bind('jump', { 'Space', 'PadSouth' }) input.bind('fire', { 'KeyF' })
        local isOpen = true
        function drawUi()
            if isOpen then isOpen = not ui.settings() end
            if input.pressed('KeyL') then audio.bus('music').volume = 1 app.setQuality('high') ui.loadSettings() end
            say('now', `{audio.bus('music').volume} {app.quality()} {table.concat(input.bindings('jump'), '+')} {input.bindings('fire')[1]} {isOpen}`)
        end",
    );
    assert_eq!(game.tap("ArrowDown ArrowDown ArrowLeft"), "now 0.95 high Space+PadSouth KeyF true");
    assert_eq!(
        game.tap("ArrowDown ArrowDown ArrowLeft"),
        "now 0.95 medium Space+PadSouth KeyF true"
    );
    game.tap("ArrowDown Enter ArrowDown ArrowRight");
    let requests = game.0[0].runtime.take_requests();
    assert!(
        [Request::Fullscreen(true), Request::WindowSize([1600, 900])]
            .iter()
            .all(|it| requests.contains(it))
    );

    game.pad(5);
    let menu = game.0[0].runtime.describe_menu();
    let line = menu.lines().find(|line| line.contains("jump: Space")).unwrap();
    let [y, x] = [0, 1].map(|back| line.rsplit('\t').nth(back).unwrap().parse().unwrap());
    assert_eq!(game.click(x, y) + &game.tap("Escape"), "", "Escape gives up only the key");
    game.click(x, y);
    assert_eq!(game.tap("KeyF"), "now 0.95 medium KeyF+PadSouth Space true");
    game.tap("KeyA ArrowRight Enter");
    assert_eq!(game.pad(1), "now 0.95 medium KeyF+PadEast Space true");
    assert_eq!(game.tap("KeyA Escape"), "now 0.95 medium KeyF+PadEast Space false");
    assert_eq!(game.tap("KeyL"), "", "what was saved is put back");
}
