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
            if row["extensions_required"].contains("draco") {
                assert!(line["error"].as_str().unwrap().contains("KHR_draco_mesh_compression"));
                continue;
            }
            for figure in ["triangles", "joints", "animations"] {
                assert_eq!(line[figure].to_string(), row[figure], "{line}");
            }
        }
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
