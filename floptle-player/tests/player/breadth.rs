//! Holds the `breadth` benchmark to the whole script API.

#[path = "../../benches/workloads/breadth/calls.rs"]
mod calls;
#[path = "../../benches/workloads/breadth/trial.rs"]
mod trial;

use crate::definitions::declared_names;

#[test]
fn the_benchmark_has_a_call_for_each_name() {
    let code: String = calls::all().iter().map(|call| call.code.replace(':', ".") + " ").collect();
    let words: Vec<_> = code.split(|it: char| !it.is_alphanumeric() && it != '.').collect();
    let mut missing = declared_names(floptle_player::TYPE_DEFINITIONS);
    missing.retain(|name| {
        let (owner, member) = name.split_once('.').unwrap();
        let (whole, chained) = (format!("{}.{member}", owner.to_lowercase()), format!(".{member}"));
        !words.iter().any(|word| *word == whole || (owner == "Node" && *word == chained))
    });
    assert!(missing.is_empty(), "add {missing:?} to benches/workloads/breadth/calls.txt");
}

#[test]
fn each_call_of_the_benchmark_runs() {
    for call in calls::all() {
        let mut trial = trial::Trial::new(&call, trial::SPARED + 2);
        trial.tick(true);
        trial.tick(false);
        trial.check(&call);
    }
}
