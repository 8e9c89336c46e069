//! Height fields, as a host gives them to nodes.

use floptle_player::sim::physics::HeightField;
use glam::DVec2;

use crate::support::Play;

/// Gives the node `ground` a grid of metre cells, 32 by 16, with heights by x and z.
fn set_heights(play: &mut Play, height: impl Fn(f32, f32) -> f32) {
    let (rows, columns) = (17, 33);
    let heights = (0..rows * columns)
        .map(|at| height((at % columns) as f32 - 16.0, (at / columns) as f32 - 8.0));
    let field =
        HeightField { rows, columns, heights: heights.collect(), size: DVec2::new(32.0, 16.0) };
    let state = play.runtime.state_mut();
    let ground = state.tree.find_named(state.root(), "ground").unwrap();
    state.set_height_field(ground, field).unwrap();
}

/// Plays `story`, which prints the name of the heights that it wants next, and at last `done`.
fn play(story: &str) {
    let mut play = Play::lockstep(&format!(
        "local ground, X, UP, Z = scene.spawn({{ name = 'ground' }}), vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)
         local function near(a, b, slack) if not (math.abs(a - b) <= slack) then error(`{{a}} is not {{b}}`, 2) end end
         local function heights(name) print(name) wait() end
         ground:task(function() {story} print('done') end)"
    ));
    for _ in 0..900 {
        match play.tick([]).first().map(String::as_str) {
            Some("flat") => set_heights(&mut play, |_, _| 0.0),
            Some("slope") => set_heights(&mut play, |x, z| x / 4.0 + z / 8.0),
            Some("mound") => set_heights(&mut play, |x, _| if x > 0.0 { 3.0 } else { -1.0 }),
            Some("done") => return,
            other => assert_eq!(other, None),
        }
    }
    panic!("the story never ended");
}

#[test]
fn queries_meet_a_height_field_along_its_edges_too() {
    play(
        "heights('slope')
         for x = -16, 16, 0.5 do for z = -8, 8, 0.5 do
            near(select(2, physics.raycast(vec3(x, 50, z), -UP)).y, x / 4 + z / 8, 1e-6)
         end end
         near(select(2, physics.raycast(vec3(-99, 2, 0), X)).x, 8, 1e-6)
         near(select(2, physics.raycast(vec3(-30, 1.5, -30), X + Z)).x, 4, 1e-6)
         assert(not physics.raycast(vec3(17, 50, 0), -UP) and not physics.raycast(vec3(0, 1, 0), -X))
         assert(physics.overlap({ shape = 'sphere', pos = UP * 0.4 })[1] == ground)
         assert(#physics.overlap({ shape = 'sphere', pos = UP * 0.6 }) == 0)
         near(select(4, physics.shapecast({ pos = vec3(-40, 2.5, -0.5) }, X)), 47.5, 1e-3)
         local twin = ground:clone()
         twin.pos = X * 100
         assert(physics.raycast(vec3(100, 9, 0), -UP) == twin)",
    );
}

#[test]
fn bodies_and_characters_cross_a_height_field_and_never_pass_through() {
    play(
        "heights('flat')
         ground:updateBody({ friction = 0 })
         local puck = scene.spawn({ pos = vec3(-12, 0.5, -4), body = { friction = 0, velocity = X * 10 } })
         local bullet = scene.spawn({ pos = vec3(3, 9, 6), body = { shape = 'sphere', size = UP / 5, velocity = UP * -900 } })
         wait(2)
         near(puck.velocity.x, 10, 0.01) near(puck.spin:length(), 0, 0.01) near(bullet.pos.y, 0.1, 0.02)
         heights('slope')
         local hero = scene.spawn({ pos = vec3(-8, 0, 0), body = { kind = 'character', size = vec3(0.6, 2, 0.6) } })
         hero:move(-UP * 5)
         for _ = 1, 120 do assert(hero:move(vec3(0.1, -0.01, 0))) wait() end
         near(hero.pos.x, 4, 1e-6) near(hero.pos.y, 2, 0.02)",
    );
}

#[test]
fn new_heights_lift_what_they_would_bury_and_drop_the_rest() {
    play(
        "heights('flat')
         for i = 1, 130 do scene.spawn({ pos = vec3(i * 2, 99, 0), body = { kind = 'static' } }) end
         local high, low = scene.spawn({ pos = vec3(5, 0.5, 0), body = true }), scene.spawn({ pos = vec3(-5, 0.5, 0), body = true })
         local hero = scene.spawn({ pos = vec3(9, 0.51, 0), body = { kind = 'character' } })
         wait(3)
         heights('mound')
         for _ = 1, 90 do hero:move(-UP / 10) wait() end
         near(high.pos.y, 3.5, 0.02) near(low.pos.y, -0.5, 0.02) near(hero.pos.y, 3.5, 0.02)",
    );
}
