//! Reads a script without running it: for mistakes, for a swap, and for `fast` vectors.

mod check;
mod flow;
mod functions;
mod plan;
mod rewrite;
mod simplify;
mod syntax;
mod types;

use std::fmt;

pub use self::check::{CallSite, Checked, Mistake, Origin, Rules, Written, check_script};
pub use self::plan::plan_swap;
pub use self::types::Definitions;
use crate::compiler::compile_text;
use crate::{Fault, VectorMode, source};

/// A line to change before switching to `fast` vectors. Its `Display` is ready for a terminal:
///
/// ```text
/// main.luau:7: `node.pos` is a vector, and a `fast` one cannot be changed
///     - node.pos.y += 2
///     + node.pos = node.pos:withY(node.pos.y + 2)
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The name that was given to [`lint_vectors`].
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
    /// Why it would break.
    pub message: String,
    /// The statement or expression to replace.
    pub found: String,
    /// What to write in its place. With what the message asks for, it does the same in both modes.
    pub replacement: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, message, found, replacement } = self;
        write!(f, "{file}:{line}: {message}\n    - {found}\n    + {replacement}")
    }
}

/// Lists the assignments to a vector's components, and the tests of one with `type`, in order.
///
/// `vector_fields` names the fields of the engine's objects that hold vectors, such as `pos`.
/// Vectors are followed from those and from `vec3` through variables, tables, arithmetic, type
/// annotations and the file's own functions, but not from one file to another.
///
/// # Errors
///
/// As for [`compile`](crate::compile), or if the lint's parser does not know some syntax.
pub fn lint_vectors(
    file: &str,
    source: &[u8],
    vector_fields: &[&str],
) -> Result<Vec<Finding>, Box<Fault>> {
    let text = source::decode(file, source)?;
    compile_text(file, text, VectorMode::Exact)?;
    let tree = syntax::parse(file, text)?;
    let mut findings = flow::find(rewrite::Rewriter { file, text }, &tree, vector_fields);
    findings.sort_by_key(|finding| finding.line);
    Ok(findings)
}
