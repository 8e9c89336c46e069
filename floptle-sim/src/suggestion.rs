//! Offers the nearest name in place of a wrong one.

/// Lists no longer than this are given whole when nothing in them is near.
const MOST_LISTED: usize = 12;

/// The end of a message about an unknown name: the nearest real one, or else the choices.
pub fn suggest<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<&str> = names.into_iter().collect();
    let wrong: String = wrong.to_lowercase().chars().take(100).collect();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let is_part = wrong.len() > 2 && name.contains(&wrong);
        let distance = strsim::normalized_damerau_levenshtein(&wrong, &name);
        if is_part { distance.max(0.5) + distance / 100.0 } else { distance }
    };
    let nearest = names.iter().rev().map(|name| (likeness(name), name));
    match nearest.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, name)) if likeness >= 0.5 => format!("; did you mean `{name}`?"),
        Some(_) if names.len() <= MOST_LISTED => format!("; choose from {}", names.join(", ")),
        _ => String::new(),
    }
}

/// The value that `name` stands for. `what` says what kind of thing it should name.
///
/// # Errors
/// If it is none of them.
pub fn choose<T: Copy>(name: &str, what: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let found = choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1);
    let hint = || suggest(name, choices.iter().map(|choice| choice.0));
    found.ok_or_else(|| format!("there is no {what} `{name}`{}", hint()))
}
