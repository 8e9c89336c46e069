//! Changes a state at random, and holds what is kept up step by step to what is worked out afresh.

#![cfg(not(target_family = "wasm"))]

use floptle_sim::{Digester, NodeId, State, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn change(state: &mut State, copies: &mut [State; 3], [act, a, b]: [u16; 3]) {
    let all: Vec<NodeId> = state.tree.family(state.root()).collect();
    let ([node, other], word) =
        ([a, b].map(|it| all[usize::from(it) % all.len()]), format!("w{}", b % 40));
    let copy = &mut copies[usize::from(a) % 3];
    // What is refused, such as a node inside itself, must leave all in order too.
    match act % 16 {
        0..=5 => drop(state.spawn(&word, node)),
        6 if state.tree.children(node).count() < 2 => state.remove_family(node),
        7 => drop(state.set_parent(node, Some(other))),
        8 => drop(state.set_named(node, "node", [("name", word[..].into())])),
        9 | 10 => state.tree[node].set_tag(&word, a % 4 > 0),
        11 => drop(state.set_named(node, "light", [("range", Value::Number(b.into()))])),
        12 if state.tree.family(node).count() < 9 => drop(state.clone_family(node, other)),
        13 => state.save(copy),
        14 if b % 4 == 0 => state.clone_from(copy),
        _ => state.tree[node].set_attribute(&word, Value::Number(a.into())),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn lookups_digests_and_copies_keep_up(acts in prop::collection::vec(any::<[u16; 3]>(), 900)) {
        let mut state = State::default();
        let (mut copies, mut digester) = ([(); 3].map(|()| state.clone()), Digester::new(&state));
        let mut most = 0;
        for act in acts {
            let (at, before) = (usize::from(act[1]) % 3, state.digest());
            let saved = copies[at].digest();
            change(&mut state, &mut copies, act);
            match act[0] % 16 {
                13 => prop_assert_eq!(copies[at].digest(), before),
                14 if act[2] % 4 == 0 => prop_assert_eq!(state.digest(), saved),
                _ => {}
            }
            state.tree.take_changes(|change| digester.note(change));
            prop_assert_eq!(digester.digest(&state), state.digest());

            let (word, tree) = (format!("w{}", act[1] % 40), &state.tree);
            let top = tree.family(state.root()).nth(usize::from(act[2] % 3)).unwrap_or(state.root());
            let named = tree.family(top).skip(1).find(|&id| *tree[id].name == word);
            let tagged: Vec<_> = tree.family(top).filter(|&id| tree[id].has_tag(&word)).collect();
            prop_assert_eq!(state.tree.find_named(top, &word), named);
            prop_assert_eq!(state.tree.tagged(top, &word), tagged);
            most = most.max(state.tree.count());
        }
        prop_assert!(most > 100, "{} nodes are too few to need the index", most);
    }
}
