//! What a store on the disk makes of other programs, killed ones and damage.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;

use floptle_fs::{DiskStore, JournaledStore, Store, StoreKey};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Sets `a` to `one` and `b` to `two`, removes `a`, and sets `c` to `three`.
const VERSION_1: &[u8] = include_bytes!("version-1.journal");

fn key(name: &str) -> StoreKey {
    name.parse().unwrap()
}

fn contents(store: &dyn Store) -> Vec<(String, String)> {
    let text = |key: &StoreKey| String::from_utf8(store.get(key).unwrap().unwrap()).unwrap();
    store.keys().unwrap().iter().map(|key| (key.to_string(), text(key))).collect()
}

fn names(folder: &Path) -> Vec<String> {
    let name = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string();
    let mut names: Vec<_> = fs::read_dir(folder).unwrap().flat_map(name).collect();
    names.retain(|name| name != "lock");
    names.sort();
    names
}

#[test]
fn a_killed_program_s_journal_is_taken_up_and_only_its_drafts_are_removed() {
    for journal in ["journal", "journal-sealed"] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(journal), [VERSION_1, b"half a record"].concat()).unwrap();
        for name in ["v-a", "v-b", ".tmpDEAD00", "notes.txt"] {
            fs::write(folder.path().join(name), "older").unwrap();
        }
        let living = File::create(folder.path().join(".tmpLIVING")).unwrap();
        living.lock().unwrap();

        let mut store = JournaledStore::new(folder.path()).unwrap();
        store.set(&key("c"), b"later").unwrap();
        let expected = [("b".into(), "two".into()), ("c".into(), "later".into())];
        assert_eq!(contents(&store), expected);
        drop(store);
        assert_eq!(contents(&DiskStore::new(folder.path())), expected);
        assert_eq!(names(folder.path()), [".tmpLIVING", "notes.txt", "v-b", "v-c"]);
    }
}

#[test]
fn two_stores_on_one_folder_agree_on_the_last_write_to_each_of_a_thousand_keys() {
    let folder = tempfile::tempdir().unwrap();
    let mut stores = [(); 2].map(|()| JournaledStore::new(folder.path()).unwrap());
    let mut expected = BTreeMap::new();
    for turn in 0..2500usize {
        let (name, store) = (format!("k{}", turn * 7 % 1000), &mut stores[turn / 3 % 2]);
        if turn % 11 == 0 {
            store.remove(&key(&name)).unwrap();
            expected.remove(&name);
        } else {
            store.set(&key(&name), turn.to_string().as_bytes()).unwrap();
            expected.insert(name, turn.to_string());
        }
    }
    let expected = Vec::from_iter(expected);
    assert_eq!(contents(&stores[0]), expected);
    drop(stores);
    assert_eq!(contents(&DiskStore::new(folder.path())), expected);
    assert_eq!(names(folder.path()).len(), expected.len());
}

#[test]
fn a_value_whose_file_cannot_be_written_stays_in_the_journal() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("v-a")).unwrap();
    JournaledStore::new(folder.path()).unwrap().set(&key("a"), b"kept").unwrap();
    assert_eq!(contents(&JournaledStore::new(folder.path()).unwrap())[0].1, "kept");

    let under_a_file = folder.path().join("journal-sealed/saves");
    assert!(JournaledStore::new(under_a_file).unwrap().set(&key("a"), b"").is_err());
}

#[test]
fn a_later_release_s_journal_is_refused_by_version_and_left_alone() {
    let (folder, mut later) = (tempfile::tempdir().unwrap(), VERSION_1.to_vec());
    later[4] = 2;
    fs::write(folder.path().join("journal"), &later).unwrap();
    let mut store = JournaledStore::new(folder.path()).unwrap();
    for refusal in [store.keys().map(drop), store.set(&key("a"), b"")] {
        assert!(refusal.unwrap_err().to_string().contains("format version 2"));
    }
    drop(store);
    assert_eq!(fs::read(folder.path().join("journal")).unwrap(), later);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_damaged_journal_gives_a_state_that_the_store_once_had(
        at in 8..VERSION_1.len(), flip: u8, length in 0..2 * VERSION_1.len(),
    ) {
        let (folder, mut damaged) = (tempfile::tempdir().unwrap(), VERSION_1.to_vec());
        damaged[at] ^= flip;
        damaged.resize(length, 0);
        fs::write(folder.path().join("journal"), damaged).unwrap();
        let found = contents(&JournaledStore::new(folder.path()).unwrap());
        let found: String = found.into_iter().map(|(key, value)| key + &value).collect();
        prop_assert!(["", "aone", "aonebtwo", "btwo", "btwocthree"].contains(&&*found), "{found}");
    }
}
