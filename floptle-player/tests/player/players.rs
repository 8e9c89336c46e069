//! A tick takes each player's input.

use std::sync::Arc;

use floptle_player::{Event, Game, Options, PlayerId, Replay};

use crate::support::{Play, key, project};

const GAME: &str = "input.bind('jump', { 'Space', 'PadSouth' })
    function update()
        local line = {}
        for player = 1, 4 do
            local marks = if input.pressed('jump', player) then 'J' elseif input.down('jump', player) then 'j' else '-'
            line[player] = `{marks}{input.text(player)}{input.mouse(player)}`
        end
        print(table.concat(line, ' '), input.down('jump'), input.value('LeftStickRight', 3) > 0.5)
    end";

fn open(change: impl FnOnce(&mut Options)) -> Play {
    let mut options = Options::lockstep(None);
    change(&mut options);
    Play::open(Game::open(Arc::new(project(GAME))).unwrap(), options)
}

fn player(number: u8) -> PlayerId {
    PlayerId::new(number).unwrap()
}

#[test]
fn each_player_has_controls_of_their_own_which_are_rewound_and_replayed() {
    let mut play = open(|it| (it.players, it.records, it.rewind) = (3, true, 2));
    let long = "a text too long to be coded";
    play.runtime.give_input(player(2), [key("Space", true), Event::Mouse([7.0, 0.0])]);
    play.runtime.give_input(player(4), [key("Space", true)]);
    assert_eq!(play.tick([]), ["-0 J7 -0 -0\tfalse\tfalse"]);
    let south = Event::PadButton { pad: 1, button: 0, value: 1.0 };
    play.runtime.give_input(player(3), [south, Event::Text(long.into())]);
    assert_eq!(play.tick([key("Space", true)]), [format!("J0 j7 J{long}0 -0\ttrue\tfalse")]);
    play.runtime.give_input(player(1), [key("Space", false)]);
    assert_eq!(play.tick([]), ["-0 j7 j0 -0\tfalse\tfalse"]);

    let jumps = |number| Some(play.runtime.input(player(number))?.control("jump").unwrap().is_down);
    assert_eq!([1, 2, 3, 4].map(jumps), [Some(false), Some(true), Some(true), None]);
    assert!(play.runtime.input(player(2)).unwrap().control("jmup").is_err());

    let replay = Replay::parse(&play.runtime.take_recording()).unwrap();
    let mut again = open(|it| it.replay = Some(replay.into()));
    (0..3).for_each(|_| drop(again.tick([])));
    assert_eq!(again.transcript.printed(), play.transcript.printed());
}

#[test]
fn with_one_player_the_last_argument_is_a_pad() {
    let south = Event::PadButton { pad: 1, button: 0, value: 1.0 };
    assert_eq!(open(|_| ()).tick([south, key("Space", true)]), ["-0 J0 -0 -0\ttrue\tfalse"]);
}

#[test]
fn a_player_adds_no_more_to_a_replay_than_their_own_input() {
    let size = |players, moving| {
        let mut play = open(|it| (it.players, it.records) = (players, true));
        for tick in 0..600 {
            for number in 1..=moving {
                let value = (tick as f32 * 0.03 * f32::from(number + 3)).sin();
                play.runtime
                    .give_input(player(number), [Event::PadAxis { pad: 0, axis: 0, value }]);
            }
            play.frame(1.0, []);
        }
        play.runtime.take_recording().len()
    };
    let [alone, with_idle, with_three] = [size(1, 1), size(8, 1), size(4, 4)];
    assert!(with_idle < alone + 60 && with_three < 2 * alone, "{alone}, {with_idle}, {with_three}");
}
