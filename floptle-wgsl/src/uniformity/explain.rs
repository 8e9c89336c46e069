//! Turns a path through the graph into an error that an author can act on.

use super::graph::{Cause, Label, Origin};
use super::summary::{Builtin, Demand, Input};
use crate::ErrorKind;
use crate::fault::Fault;
use crate::lower::Lowered;

pub(super) fn first_branch(path: &[Label]) -> Option<naga::Span> {
    path.iter().find_map(|label| if let Label::Branch(span) = label { Some(*span) } else { None })
}

/// `path` leads from the node of `demand` to `origin`.
pub(super) fn fault(lowered: &Lowered, demand: &Demand, path: &[Label], origin: Origin) -> Fault {
    let name_at = |span| {
        let text = lowered.span(span).text(lowered.ast.source).trim_start_matches(['(', '*', '&']);
        text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
    };
    let (need, name) = (demand.need, name_at(demand.need.span));
    let message = match need.builtin {
        Builtin::UniformLoadPointer => format!("`{name}` must be given a uniform pointer"),
        _ => format!("`{name}` must be called in uniform control flow"),
    };
    let mut fault = Fault::new(ErrorKind::Uniformity, lowered.span(need.span), message);
    let mut note = |span: naga::Span, text: String| {
        let span = lowered.span(span);
        // `&&` and `||` are a branch and an assignment in one place.
        if span.end > 0 && fault.notes.last().is_none_or(|(last, _)| *last != span) {
            fault.notes.push((span, text));
        }
    };

    let condition = || "this condition decides which invocations get there".to_owned();
    if let Some(branch) = need.branch {
        note(branch, condition());
    }
    match demand.through {
        Some((call, Input::ControlFlow)) => note(call, "it is reached through this call".into()),
        Some((call, Input::Value(index) | Input::Contents(index))) => {
            note(call, format!("that depends on argument {} of this call", index + 1));
        }
        None => {}
    }
    // Of nested conditions, the one nearest the origin is the one that varies.
    let last = |wanted: fn(&Label) -> bool| path.iter().rposition(wanted);
    let first_assignment = path.iter().position(|it| matches!(it, Label::Assignment(_)));
    let mut steps = [last(|it| matches!(it, Label::Branch(_))), first_assignment, None];
    let before_assignment = &path[..first_assignment.unwrap_or(0)];
    steps[2] = before_assignment.iter().rposition(|it| matches!(it, Label::Branch(_)));
    steps.sort_unstable();
    for step in steps.into_iter().flatten() {
        match path[step] {
            Label::Branch(span) if first_assignment.is_some_and(|at| at < step) => {
                note(span, "that in turn depends on this condition".into());
            }
            Label::Branch(span) => note(span, condition()),
            Label::Assignment(span) => note(span, "that depends on what is assigned here".into()),
            _ => {}
        }
    }
    fault
        .notes
        .push((lowered.span(origin.span), why_it_varies(origin.cause, name_at(origin.span))));
    fault.cure(cure(need.builtin, name))
}

fn why_it_varies(cause: Cause, name: &str) -> String {
    match cause {
        Cause::StageInput => format!("`{name}` is an input that differs between invocations"),
        Cause::StageInputStruct => {
            format!("`{name}` holds an input that differs between invocations, so all of it counts")
        }
        Cause::MutableGlobal => {
            format!(
                "`{name}` is in memory that shaders can write, so it may differ between invocations"
            )
        }
        Cause::WritableTexture => "a `read_write` texel may differ between invocations".into(),
        Cause::Derivative | Cause::Atomic => {
            format!("the result of `{name}` may differ between invocations")
        }
    }
}

fn cure(builtin: Builtin, name: &str) -> &'static str {
    match builtin {
        Builtin::Derivative if name == "textureSampleCompare" => {
            "sample before the branch, or use `textureSampleCompareLevel`"
        }
        Builtin::Derivative if name.starts_with("texture") => {
            "sample before the branch, or use `textureSampleLevel` or `textureSampleGrad`"
        }
        Builtin::Derivative => "take the derivative before the branch, and use its result inside",
        Builtin::Barrier => {
            "move it to where every invocation arrives; to branch on workgroup memory, read that \
             with `workgroupUniformLoad`"
        }
        Builtin::UniformLoadPointer => "index with a value that the whole workgroup shares",
    }
}
