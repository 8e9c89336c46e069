//! Finds the name that a misspelt one was meant to be.

/// `"; did you mean `pos`?"`, or nothing if no name is close to `wrong`.
pub(crate) fn did_you_mean<S: AsRef<str>>(
    wrong: &str,
    names: impl IntoIterator<Item = S>,
) -> Option<String> {
    nearest(wrong, names).map(|name| format!("; did you mean `{}`?", name.as_ref()))
}

/// The nearest name, or else the whole list, for a set of names small enough to show.
pub(crate) fn offer(wrong: &str, names: &[&str]) -> String {
    did_you_mean(wrong, names).unwrap_or_else(|| match names {
        [] => String::new(),
        _ => format!("; the choices are {}", names.join(", ")),
    })
}

fn nearest<S: AsRef<str>>(wrong: &str, names: impl IntoIterator<Item = S>) -> Option<S> {
    /// Comparing takes time in the product of the lengths, and a script chooses both.
    const LONGEST_NAME: usize = 64;
    const CLOSE: f64 = 0.8;

    let comparable = |name: &str| name != wrong && name.len().max(wrong.len()) <= LONGEST_NAME;
    names
        .into_iter()
        .filter(|name| comparable(name.as_ref()))
        .map(|name| (likeness(wrong, name.as_ref()), name))
        .filter(|(likeness, _)| *likeness >= CLOSE)
        // The name breaks ties, since the order of a table's keys must not show in a message.
        .max_by(|a, b| a.0.total_cmp(&b.0).then_with(|| b.1.as_ref().cmp(a.1.as_ref())))
        .map(|(_, name)| name)
}

/// From 0 to 1. Jaro-Winkler favours a shared start, which takes `position` to `pos`, but it
/// misses one slip in a short name, such as `pso`.
fn likeness(a: &str, b: &str) -> f64 {
    let (a, b) = (a.to_ascii_lowercase(), b.to_ascii_lowercase());
    let one_slip = a.len().min(b.len()) >= 3 && strsim::osa_distance(&a, &b) == 1;
    strsim::jaro_winkler(&a, &b).max(if one_slip { 0.9 } else { 0.0 })
}
