use crate::support::{Desk, generated_art};

#[test]
fn each_file_gets_a_line_whether_or_not_it_loads() {
    let desk = Desk::new();
    desk.write("hero.glb", generated_art("hero.glb")).write("bad.png", "junk");
    let lines = desk.floptle("inspect --json bad.png hero.glb none.glb").fails(&[]).json_lines();
    assert_eq!(lines.iter().map(|line| &line["ok"]).collect::<Vec<_>>(), [false, true, false]);
    assert!(lines[0]["error"].as_str().unwrap().contains("bad.png"));
    assert!(
        lines[1]["file"] == "hero.glb" && lines[1]["joints"] == 7 && lines[1]["animations"] == 3
    );
    assert!(desk.floptle("inspect hero.glb").passes().out.contains("\"Run\""));
}

mod real_art {
    use std::collections::HashMap;

    use serde_json::Value;

    use crate::support::{Desk, Ran, sample};

    /// Each row of a folder's `expected.tsv`, with what `inspect` says of its file.
    fn inspected(folder: &str) -> Vec<(HashMap<String, String>, Value)> {
        let table = std::fs::read_to_string(sample(folder).join("expected.tsv")).unwrap();
        let mut lines = table.lines().map(|line| line.split('\t').map(String::from));
        let header = lines.next().unwrap();
        let rows: Vec<HashMap<_, _>> = lines.map(|row| header.clone().zip(row).collect()).collect();
        let desk = Desk::new();
        let mut inspect = desk.command("inspect --json");
        inspect.args(rows.iter().map(|row| sample(folder).join(&row["file"])));
        let lines = Ran::from(&mut inspect).json_lines();
        assert_eq!(lines.len(), rows.len());
        rows.into_iter().zip(lines).collect()
    }

    #[test]
    fn models_give_their_expected_figures() {
        for (row, line) in [inspected("gltf"), inspected("game-art")].concat() {
            for figure in ["triangles", "joints", "animations"] {
                assert_eq!(line[figure].to_string(), row[figure], "{line}");
            }
        }
    }

    #[test]
    fn a_draco_model_is_exported_as_a_plain_one() {
        let desk = Desk::new();
        desk.floptle("new game").passes();
        for name in ["Box.gltf", "Box.bin"] {
            let file = std::fs::read(sample("gltf/Box/glTF-Draco").join(name)).unwrap();
            desk.write(&format!("game/art/{name}"), file);
        }
        desk.write(
            "game/main.luau",
            "function start() scene.spawn({ model = 'art/Box.gltf' }) end",
        );
        desk.floptle("export game --target web --out out").passes();
        // A bundle is read as the page reads it, with no decoder.
        desk.floptle("run out --headless --ticks 2").passes();

        desk.write("game/art/Box.bin", [7; 120]);
        desk.floptle("check game").fails(&["art/Box.gltf", "Draco"]);
    }

    #[test]
    fn sounds_give_their_expected_figures() {
        for (row, line) in inspected("audio") {
            for figure in ["channels", "sample_rate", "frames"] {
                assert_eq!(line[figure].to_string(), row[figure], "{line}");
            }
            let ratio = line["rms"].as_f64().unwrap() / row["rms"].parse::<f64>().unwrap();
            assert!((ratio - 1.0).abs() < 1e-4, "{line}");
        }
    }

    #[test]
    fn pictures_give_their_expected_figures() {
        for (row, line) in inspected("images") {
            for figure in ["width", "height"] {
                assert_eq!(line[figure].to_string(), row[figure], "{line}");
            }
            for (channel, mean) in row["mean_rgba"].split(',').enumerate() {
                let found = line["mean_rgba"][channel].as_f64().unwrap();
                assert!((found - mean.parse::<f64>().unwrap()).abs() <= 1.0, "{line}");
            }
        }
    }
}
