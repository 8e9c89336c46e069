//! Finds enough stack for naga, which recurses through statements, expressions and declarations.

use super::ErrorKind;
use super::fault::{Fault, Faults, Span};
use super::syntax::Ast;

/// Modules within these bounds fit on any ordinary thread, even in an unoptimised build. They
/// are also the ones for which starting a thread would be a large part of the time.
const SHALLOW_DEPTH: usize = 24;
const FEW_DECLARATIONS: usize = 200;

/// Room for the deepest module that the parser lets through. Only the pages used are committed.
const ROOMY_STACK_BYTES: usize = 256 << 20;

/// Runs `work` on this thread if `ast` is shallow, and otherwise waits for a roomy one to run it.
#[allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "a browser has its own check"
)]
pub(super) fn with_room_for<T: Send>(
    ast: &Ast,
    work: impl FnOnce() -> Result<T, Faults> + Send,
) -> Result<T, Faults> {
    if ast.depth <= SHALLOW_DEPTH && ast.globals.len() <= FEW_DECLARATIONS {
        return work();
    }
    std::thread::scope(|scope| {
        match std::thread::Builder::new().stack_size(ROOMY_STACK_BYTES).spawn_scoped(scope, work) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(error) => {
                let message = format!("a shader this deep needs a thread to check it: {error}");
                Err(Fault::new(ErrorKind::TooLarge, Span::default(), message).into())
            }
        }
    })
}
