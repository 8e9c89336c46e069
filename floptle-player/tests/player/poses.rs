//! Joints that scripts have posed, as the stage is given them. `cases/joints.luau` has the rest.

use crate::support::Play;

#[test]
fn a_posed_joint_is_drawn_between_ticks_and_then_costs_nothing() {
    for callback in ["update", "lateUpdate"] {
        let mut play = Play::lockstep(&format!(
            "local head = scene.spawn({{ name = 'hero', model = 'art/hero.glb' }}):joint('head')
            function {callback}()
                if time.ticks == 2 or time.ticks == 3 then head.scale = vec3(1, time.ticks * 2, 1) end
            end"
        ));
        let mut tick = || {
            play.tick([]);
            let state = play.runtime.state();
            let (id, hero) = state.tree.iter().find(|(_, node)| &*node.name == "hero").unwrap();
            let (model, animator) = (&hero.model.as_ref().unwrap().model, hero.animator.as_ref()?);
            let drawn = [1.0, 0.5, 0.0].map(|ticks_ago| {
                let (mut pose, mut scratch) = Default::default();
                animator.pose(model, ticks_ago / 60.0, &mut pose, &mut scratch);
                pose.transforms()[model.find_node("head").unwrap()].scale[1]
            });
            Some((drawn, state.animated().contains(&id)))
        };
        assert_eq!(tick(), None);
        assert_eq!(tick(), Some(([1.0, 2.5, 4.0], true)), "{callback}");
        assert_eq!(tick(), Some(([4.0, 5.0, 6.0], true)), "{callback}");
        assert_eq!(tick(), Some(([6.0; 3], false)), "{callback}");
    }
}
