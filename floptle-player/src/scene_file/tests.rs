use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::*;

const TEXT: &str = "floptleScene = 1
# A room

[node.a]
name = \"Lamp # 1\"
pos = [0, 1.5, -2]
fromLater.thing = {\"a\":1}

[node.\"b/Lamp.001\"]
attributes.\"two words\" = true
";

#[test]
fn a_file_as_people_save_it_reads_as_a_clean_one_and_is_written_back_whole() {
    let clean = SceneFile::parse(TEXT.as_bytes());
    assert_eq!((clean.to_string(), &clean.problems[..]), (TEXT.into(), &[][..]));
    assert_eq!(clean.sections[2].id(), Some("b/Lamp.001"));
    let messy = format!(
        "\u{feff}\n{}",
        TEXT.replace('\n', " \r\n\t").replace(" = ", "=").replace("[node.a]", "[ node . a ]")
    );
    assert_eq!(SceneFile::parse(messy.as_bytes()), clean);
    assert!(toml::from_str::<toml::Table>(&TEXT.replace("{\"a\":1}", "1")).is_ok());
}

#[test]
fn a_damaged_line_costs_only_itself() {
    let conflict = "<<<<<<< ours\npos = [0, 1.5, -2]\n=======\npos = [9, 9, 9]\n>>>>>>> theirs";
    for (from, to, line, words) in [
        ("pos = [0, 1.5, -2]", conflict, 6, "merge conflict"),
        ("fromLater.thing = {\"a\":1}", "scale = [1,", 7, "`scale` needs"),
        ("fromLater.thing = {\"a\":1}", "scale = [\n1,", 7, "`scale` needs"),
        ("fromLater.thing", "pos", 7, "given twice"),
        ("[node.\"b/Lamp.001\"]", "[node.a]", 9, "already a [node.a]"),
        ("= 1\n", "= 2\n", 1, "update Floptle"),
    ] {
        let file = SceneFile::parse(TEXT.replace(from, to).as_bytes());
        assert!(
            matches!(&file.problems[..], [only] if only.0 == line && only.1.contains(words)),
            "{:?}",
            file.problems
        );
        assert_eq!(file.sections[1].get("pos"), Some(&json!([0, 1.5, -2])));
        assert_eq!(file.sections[1].get("attributes.two words"), None);
    }
}

fn any_value() -> impl Strategy<Value = Json> {
    let leaf = prop_oneof![
        any::<bool>().prop_map(Json::from),
        (-1e9..1e9).prop_map(Json::from),
        "(?s).{0,20}".prop_map(Json::from)
    ];
    leaf.prop_recursive(2, 60, 30, |inner| prop::collection::vec(inner, 0..30).prop_map(Json::from))
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() })]

    #[test]
    fn what_is_written_is_read(id in "(?s).{0,9}", key in "(?s)[^#]{1,9}", value in any_value()) {
        let mut section = Section::new(&format!("node.{id}"));
        section.set(&key, value);
        let file = SceneFile { sections: vec![Arc::default(), section.into()], problems: Vec::new() };
        prop_assert_eq!(SceneFile::parse(file.to_string().as_bytes()), file);
    }

    #[test]
    fn any_text_is_read_or_blamed(pieces in prop::collection::vec(prop::sample::select(TEXT.split_inclusive([' ', '\n', '[', '"']).collect::<Vec<_>>()), 0..40)) {
        let file = SceneFile::parse(pieces.concat().as_bytes());
        prop_assert_eq!(SceneFile::parse(file.to_string().as_bytes()).sections, file.sections);
    }
}
