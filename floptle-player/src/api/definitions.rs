use std::collections::BTreeSet;

/// The names in a definitions file, as `Node.pos` or `scene.spawn`.
pub(crate) fn declared_names(definitions: &str) -> BTreeSet<String> {
    let (mut owner, mut declared) = (None, BTreeSet::new());
    for line in definitions.lines().filter(|line| !line.trim_start().starts_with("--")) {
        let mut words = line.split([' ', ':', '(']).filter(|word| !word.is_empty());
        if !line.starts_with(' ') {
            let name = words.find(|word| !["declare", "extern", "type"].contains(word));
            // These two are values of Luau's own, and not objects of the engine.
            owner =
                name.filter(|name| line.starts_with("declare") && !["Vec3", "Quat"].contains(name));
        } else if let Some((owner, member)) = owner.zip(words.find(|&word| word != "function")) {
            declared.insert(format!("{owner}.{member}"));
        }
    }
    declared
}
