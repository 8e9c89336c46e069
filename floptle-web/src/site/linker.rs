//! Joins the page's modules into one script, which is one request and can be written into a page.
//!
//! It relies on how they are written: an import is one line, no name is renamed, no two modules
//! share a name at their top level, and a comment that starts a line has that line to itself.

macro_rules! modules {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../page/", $name, ".js")))),*] };
}

const MODULES: &[(&str, &str)] = modules![
    "boot",
    "calls",
    "canvas",
    "database",
    "download",
    "failure",
    "files",
    "fingers",
    "frames",
    "game",
    "gamepads",
    "hosted",
    "jobs",
    "keys",
    "limits",
    "offline",
    "offline-worker",
    "overlay",
    "picker",
    "pointers",
    "pulse",
    "reader",
    "record",
    "requests",
    "save-file",
    "saves",
    "single",
    "stage",
    "storage",
    "typing",
    "worker"
];

/// `entry` and all that it imports, without comments or indentation.
pub(super) fn link(entry: &str) -> String {
    let mut script = String::new();
    add(entry, &mut Vec::new(), &mut script);
    script
}

fn add<'a>(name: &'a str, added: &mut Vec<&'a str>, script: &mut String) {
    if added.contains(&name) {
        return;
    }
    added.push(name);
    let module = MODULES.iter().find(|module| module.0 == name).expect("every import is listed");
    let mut is_in_comment = false;
    for line in module.1.lines().map(str::trim) {
        is_in_comment |= line.starts_with("/*");
        if is_in_comment {
            is_in_comment = !line.ends_with("*/");
        } else if let Some(import) = line.strip_prefix("import ") {
            let from = import.rsplit("./").next().and_then(|file| file.strip_suffix(".js\";"));
            add(from.unwrap_or(import), added, script);
        } else if !line.is_empty() && !line.starts_with("//") && line != "export {};" {
            script.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]);
        }
    }
}
