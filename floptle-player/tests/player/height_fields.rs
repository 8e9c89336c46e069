//! A terrain's body.

use crate::support::Play;

/// Plays `story`, in which `heights` gives the node `ground` a grid of metre cells, 32 by 16.
fn play(story: &str) {
    let mut play = Play::lockstep(&format!(
        "local ground, X, UP, Z = scene.spawn({{ name = 'ground' }}), vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)
         local function near(a, b, slack) if not (math.abs(a - b) <= slack) then error(`{{a}} is not {{b}}`, 2) end end
         local function heights(name)
            ground:setTerrain({{ size = vec3(32, 1, 16), columns = 33 }})
            ground:setHeights(function(x, z)
                return ({{ flat = 0, slope = x / 4 + z / 8, mound = if x > 0 then 3 else -1 }})[name]
            end)
         end
         ground:task(function() {story} print('done') end)"
    ));
    for _ in 0..900 {
        match play.tick([]).first().map(String::as_str) {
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

#[test]
fn the_body_follows_edits_and_agrees_with_height_at() {
    play(
        "ground.angles, ground.scale, ground.pos = UP * 0.7, vec3(2, 3, 1), UP * 4
         heights('slope')
         ground:sculpt(X, 5, { raise = -2 })
         for i = 1, 200 do
            local at = vec3(math.random() * 10 - 5, 50, math.random() * 10 - 5)
            local _, point, normal = physics.raycast(at, -UP)
            local height, own = ground:heightAt(at)
            near(point.y, height, 1e-5) near(normal:distance(own), 0, 1e-5)
         end
         ground:setBody({ friction = 1 })
         assert(ground:getBody().kind == 'static' and physics.raycast(UP * 50, -UP) == ground)
         ground:setTerrain({ collide = false })
         assert(not physics.raycast(UP * 50, -UP))
         ground:setTerrain({ collide = true })
         assert(physics.raycast(UP * 50, -UP) == ground)
         ground:setTerrain(false)
         assert(not ground:getBody())",
    );
}

#[test]
fn a_navmesh_follows_a_terrain_and_its_edits() {
    play(
        "heights('slope')
         nav.build()
         near(nav.nearest(vec3(4, 1.3, 2)).y, 1.25, 0.01)
         assert(#nav.path(vec3(-12, -3, 0), vec3(12, 3, 0)) == 2)
         heights('mound')
         nav.build()
         assert(nav.path(vec3(3, 3, 0), vec3(12, 3, 0)) and not nav.path(vec3(-12, -1, 0), vec3(12, 3, 0)))",
    );
}
