use floptle_fs::GamePath;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn refusals_say_why() {
    let long = "a".repeat(1025);
    for (text, reason) in [
        ("", "names no file"),
        ("a/..", "names no file"),
        ("../a", "leads out"),
        (r"a\..\..\b", "leads out"),
        ("/etc/passwd", "absolute"),
        (r"\\server\share", "absolute"),
        (r"C:\art\a.png", "absolute"),
        ("./c:a", "absolute"),
        (".env", "hidden"),
        ("a/.git/config", "hidden"),
        ("art\tree.glb", "control character"),
        (&long, "1024"),
    ] {
        let error = text.parse::<GamePath>().unwrap_err().to_string();
        assert!(error.contains(reason), "{text}: {error}");
    }
}

#[test]
fn siblings_and_extensions() {
    let model: GamePath = "art/v1.2/Tree.GLTF".parse().unwrap();
    assert_eq!(model.extension().unwrap(), "gltf");
    assert_eq!(model.sibling("bark").unwrap().extension(), None);
    assert_eq!(model.sibling(r"..\old wall.png").unwrap().as_str(), "art/old wall.png");
    assert!(model.sibling("../../../x").is_err() && model.sibling("/x").is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn whatever_parses_is_inside_the_root_and_parses_to_itself(text in r"[./\\:aBé ]{0,12}") {
        if let Ok(path) = text.parse::<GamePath>() {
            let inside = |part: &str| !part.is_empty() && !part.starts_with('.') && !part.contains('\\');
            prop_assert!(path.as_str().split('/').all(inside));
            prop_assert_eq!(path.as_str().parse::<GamePath>().unwrap(), path);
        }
    }
}
