use floptle_fs::Files;
use floptle_net::{Channel, Event, Lobby, To};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::bot::{Bot, Hands};
use crate::support::{folder, key};

const TELL: &str = "
    function onNetStatus(_, status, why) print(status, why) end
    function onNetPlayer(_, player, change) print(player, change, #net.players()) end";

#[test]
fn values_cross_whole_and_a_replay_needs_no_network() {
    let main = "
        function onNetPlayer(_, player)
            assert(net.send({ 1.5, at = vec3(1, 2, 3), deep = { [true] = '\\0\\255' } }, { to = player }))
            net.send(nil)
            net.send(false)
            local _, why = pcall(net.send, string.rep('x', 4096), { reliable = false })
            assert(string.find(tostring(why), 'limit on the unreliable channel is 1024'), why)
        end
        function onNetMessage(_, value, from)
            assert(from == 3 - net.me() and net.isHost() == isHost)
            print(if value then `{value[1]} {value.at.z} {value.deep[true] == '\\0\\255'}` else tostring(value))
        end
        function update() if time.ticks == 200 then print(net.ping() > 0.07 and net.ping() < 0.3) end end";
    let mut party = Party::of_two(rough(), main, &[]);
    party.run(220);
    assert_eq!(party.printed(1), ["1.5 3 true", "nil", "false", "true"]);
    assert_eq!(party.printed(0)[1..], party.printed(1));
    party.replay();
}

#[test]
fn an_unreliable_message_over_the_rate_gives_false_and_every_other_arrives() {
    let main = "
        local sent, heard, rounds, why = 0, 0, 0, nil
        function onNetMessage() heard += 1 end
        function update()
            if #net.players() < 2 then return end
            rounds += 1
            for _ = 1, if isHost and rounds <= 60 then 400 else 0 do
                local went, refusal = net.send(string.rep('x', 1000), { reliable = false })
                if went then sent += 1 else why = refusal end
            end
            if rounds == 100 then print('total', if isHost then sent else heard) print(why) end
        end";
    let mut party = Party::of_two(Conditions::default(), main, &[]);
    let [sent, heard] = [0, 1].map(|who| party.until(who, |line| line.starts_with("total")));
    assert_eq!(sent, heard);
    assert!((900..1100).contains(&sent[6..].parse().unwrap()), "a burst and a second: {sent}");
    party.until(0, |line| line.contains("over the relay's rate"));
    party.replay();
}

#[test]
fn no_reliable_message_is_lost_to_a_burst_a_cut_or_a_change_of_scene() {
    let main = "
        function onNetPlayer(_, _, change)
            if isHost and change == 'joined' then
                net.send('start')
                local count = 0
                while net.send({ count + 1, string.rep('x', 8000) }) do count += 1 end
                print('sent', count, select(2, net.send(string.rep('x', 8000))))
            end
        end
        function onNetMessage(_, message) assert(message == 'start') scene.switch('next.luau') end";
    let next = "local count = 0
        function onNetMessage(_, message) count += 1 assert(message[1] == count) print('got', count) end
        function onNetStatus(_, status) print(status) end";
    let mut party = Party::of_two(rough(), main, &[("next.luau", next)]);
    let sent = party.until(0, |line| line.starts_with("sent"));
    assert!(sent.contains("too many reliable messages"), "{sent}");
    party.until(1, |line| line == "got\t100");
    party.machines[1].set_online(false);
    party.run(90);
    party.machines[1].set_online(true);
    let last = format!("got\t{}", sent.split('\t').nth(1).unwrap());
    party.until(1, |line| line == last);
    let statuses = party.printed(1).into_iter().filter(|line| !line.starts_with("got"));
    assert_eq!(statuses.collect::<Vec<_>>(), ["reconnecting", "online"]);
}

#[test]
fn a_host_kicks_and_locks_and_each_side_hears_why() {
    let main = format!(
        "{TELL}
        function update()
            if time.ticks == (if isHost then 30 else 10) then
                print(net.lock(true))
                print(net.kick(2))
            end
            if net.status() == 'offline' and code and not again then again = true net.join(code) end
            code = code or net.code()
        end"
    );
    let mut party = Party::of_two(Conditions::default(), &main, &[]);
    party.run(60);
    assert_eq!(party.printed(0)[2..], ["2\tjoined\t2", "true\tnil", "true\tnil", "2\tkicked\t1"]);
    let guest = party.printed(1);
    assert_eq!(
        guest[..3],
        ["online\tnil", "1\tjoined\t2", "false\tonly the lobby's host can do that"]
    );
    assert!(guest[4].starts_with("offline\t") && guest[4].contains("removed"), "{guest:?}");
    assert!(guest[5].contains("locked"), "{guest:?}");
}

#[test]
fn each_failure_to_enter_is_a_sentence() {
    let regions = "id = 'a'\n[net]\nrelay = 'cloud://eu'\nregions = 'regions.json'";
    for (manifest, call, words) in [
        (RELAY, "net.join('ZZZZZZ')", "no lobby"),
        (RELAY, "net.join('?')", "six letters"),
        (RELAY, "net.host({ relay = 'relay' })", "not a relay's address"),
        ("", "net.host()", "set `relay` under [net]"),
        (regions, "net.host({ relay = 'cloud://mars' })", "no region `mars`; the list has eu"),
        (regions, "net.host()", "online"),
        (&regions.replace("regions.json", "main.luau"), "net.host()", "main.luau: the region list"),
    ] {
        let list =
            "\u{feff}{ \"regions\": { \"EU\": [{ \"websocket\": \"wss://a.example\" }] } }\r\n";
        let mut party = Party::new(Conditions::default());
        party.add(game(manifest, &format!("{call} {TELL}"), &[("regions.json", list)]));
        let said = party.until(0, |_| true);
        assert!(said.contains(words), "{call}: {said}");
    }
    let mut alone =
        Play::open(game(RELAY, &format!("net.host() {TELL}"), &[]), Options::lockstep(None));
    assert_eq!(alone.tick([]), ["offline\tthe game has no network here"]);
}

#[test]
fn news_of_a_lobby_that_was_left_never_comes() {
    let main = "
        function onNetPlayer() if isHost then net.send(1) net.send(2) end end
        function onNetMessage(_, value) print(value) net.host() end
        function onNetStatus(_, status) print(status, net.me()) end";
    let mut party = Party::of_two(Conditions::default(), main, &[]);
    party.run(60);
    assert_eq!(party.printed(1), ["online\t2", "1", "online\t1"]);
}

#[test]
fn a_script_that_a_callback_spawns_hears_the_rest_of_the_news() {
    let main = "function onNetStatus() scene.spawn({ script = 'match.luau' }) end";
    let mut party = Party::of_two(Conditions::default(), main, &[("match.luau", TELL)]);
    assert_eq!(party.until(1, |_| true), "1\tjoined\t2");
}

#[test]
fn the_manual_s_example_plays() {
    let manual = folder("../docs").read(&"online.md".parse().unwrap()).unwrap();
    let manual = String::from_utf8(manual).unwrap();
    let example = manual.split("```lua").nth(1).unwrap().split("```").next().unwrap();
    let mut party = Party::new(rough());
    party.add(game(RELAY, example, &[]));
    let code = party.until(0, |_| true).replace("The code is\t", "");
    let main = format!("scene.switch('example.luau', '{code}')");
    party.add(game(RELAY, &main, &[("example.luau", example)]));
    party.plays[1].frame(0.0, [key("KeyD", true)]);
    party.run(120);
    assert!(party.printed(0)[1].starts_with("2\thello"));
    assert!(party.plays[0].runtime.position_of("player 2").unwrap()[0] > 1.0);
}

#[test]
fn the_sample_game_s_race_has_one_winner() {
    let sample = || Game::open(Arc::new(folder("../examples/game"))).unwrap();
    let mut party = Party::new(rough());
    party.add(sample());
    party.add(sample());
    party.run(5);
    let press = |party: &mut Party, who: usize, codes: &[&str]| {
        for (code, down) in codes.iter().flat_map(|code| [(code, true), (code, false)]) {
            party.plays[who].frame(0.0, [key(code, down)]);
            party.run(20);
        }
    };
    press(&mut party, 0, &["ArrowDown", "Enter", "Enter"]);
    let recording = party.plays[0].runtime.take_recording();
    let code = &recording.split("\"code\":\"").nth(1).unwrap()[..6];
    press(&mut party, 1, &["ArrowDown", "Enter", "ArrowDown"]);
    party.plays[1].frame(0.0, [floptle_player::Event::Text(code.to_lowercase())]);
    press(&mut party, 1, &["Enter"]);
    party.run(240);

    let mut bot = Bot::new(Hands::Pad);
    for _ in 0..4000 {
        if !party.printed(1).is_empty() {
            break;
        }
        let input = bot.input(&party.plays[1].runtime);
        party.plays[1].frame(0.0, input);
        party.run(1);
    }
    party.run(60);
    assert_eq!(party.printed(0), ["Lost the race"]);
    assert_eq!(party.printed(1)[1..], ["Won the race"]);
    let [seen, real] =
        [(0, "rival"), (1, "hero")].map(|(who, name)| party.plays[who].runtime.position_of(name));
    assert_eq!(seen, real);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 12, ..Default::default() })]

    #[test]
    fn no_bytes_from_another_player_do_harm(
        tails in prop::collection::vec(prop::collection::vec(prop_oneof![any::<u8>(), Just(255), Just(b'{')], 0..80), 200),
    ) {
        let main = "net.host() local node = scene.spawn({ name = 'it', model = 'art/hero.glb' }) net.replicate(node, 'it', 2)
            function onNetStatus() print(net.code()) end function onNetMessage() end";
        let mut party = Party::new(Conditions::default());
        party.add(game(RELAY, main, &[]));
        let mut rogue = Lobby::new(party.relay.connector(), "a");
        rogue.join("wss://relay.example", &party.until(0, |_| true)).unwrap();
        while !rogue.poll(party.clock.now()).iter().any(|event| matches!(event, Event::Entered { .. })) {
            party.run(1);
        }
        let name = xxhash_rust::xxh64::xxh64(b"it", 0).to_le_bytes();
        let sound = [&1f64.to_le_bytes().repeat(3)[..], &[1; 8], &1f32.to_le_bytes().repeat(3), &[0; 8]].concat();
        for (tick, tail) in (1u32..).zip(tails) {
            // Half of the time, a snapshot with only its start damaged.
            let tail = if tick % 2 == 0 { tail } else { [&tail, sound.get(tail.len()..).unwrap_or_default()].concat() };
            for head in [&[][..], &[0], &[&[1][..], &(tick * 3).to_le_bytes(), &name].concat()] {
                rogue.send(To::Others, Channel::Reliable, &[head, &tail].concat()).unwrap();
            }
            rogue.poll(party.clock.now());
            party.run(3);
            prop_assert!(party.plays[0].runtime.position_of("it").unwrap().iter().all(|part| part.is_finite()));
        }
        prop_assert_ne!(party.plays[0].runtime.position_of("it"), Some([0.0; 3]));
    }
}
