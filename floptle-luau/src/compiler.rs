//! Source text to bytecode, with no virtual machine.

use mlua::chunk::Compiler;

use crate::bytecode::Compiled;
use crate::component_writes::ComponentWrites;
use crate::tokens::{Kind, Token, tokenize};
use crate::{Fault, FaultKind, Location, VectorMode, source, vm};

/// Goes before each script, on its first line. In a coroutine Luau runs `pcall` inline, past the
/// version that lets no script catch a limit, unless the compiler has seen the name assigned to.
const PROLOGUE: &str = "if false then pcall, xpcall = nil, nil end ";

/// Follows that in a file that uses Roblox's `script`, for an engine that can say what it is.
const OWN_PLACE: &str = "local script = _SCRIPT and _SCRIPT() ";

/// Compiles a script for [`Code::Bytecode`](crate::Code::Bytecode). `file` is for messages alone.
///
/// The result keeps line numbers and the names of variables, but no source text. It runs only
/// under the same [`LUAU_VERSION`](crate::LUAU_VERSION) and `vectors`, on any platform.
///
/// # Errors
///
/// The first syntax error, or the first place where `source` is not UTF-8, with line and column.
pub fn compile(file: &str, source: &[u8], vectors: VectorMode) -> Result<Vec<u8>, Box<Fault>> {
    Ok(compile_text(file, source::decode(file, source)?, vectors)?.to_bytes(vectors))
}

pub(crate) fn compile_text(
    file: &str,
    text: &str,
    vectors: VectorMode,
) -> Result<Compiled, Box<Fault>> {
    compile_with(file, text, compiler(vectors))
}

pub(crate) fn compile_with(
    file: &str,
    text: &str,
    compiler: Compiler,
) -> Result<Compiled, Box<Fault>> {
    let tokens = tokenize(text);
    let own_place = if crate::strings::has_own_place(&tokens) { OWN_PLACE } else { "" };
    match run(&compiler, &format!("{PROLOGUE}{own_place}{text}")) {
        Ok(bytecode) => Ok(Compiled { bytecode, writes: ComponentWrites::find(text, &tokens) }),
        Err(shifted) => {
            // A message may hold a column of the first line, which the prologue has moved.
            let (line, message) = run(&compiler, text).err().unwrap_or(shifted);
            let on_line: Vec<_> = tokens.into_iter().filter(|token| token.line == line).collect();
            let (culprit, message) = match find_goto(&on_line) {
                Some(goto) => (Some(goto), NO_GOTO.to_owned()),
                None => (find_culprit(&compiler, text, &on_line, &message), message),
            };
            let place = Location { file: file.to_owned(), line };
            let mut fault = Fault::new(FaultKind::Load, place, message).quoting(text);
            fault.column = Some(culprit.map_or(1, |offset| source::column(text, offset)));
            Err(Box::new(fault))
        }
    }
}

pub(crate) fn compiler(vectors: VectorMode) -> Compiler {
    // Level 2 inlines functions, after which a line's variables cannot be found to explain it.
    let compiler = Compiler::new()
        .set_optimization_level(1)
        .set_debug_level(2)
        .set_disabled_builtins(vm::disabled_builtins());
    match vectors {
        VectorMode::Exact => compiler,
        VectorMode::Fast => compiler.set_vector_ctor("vec3"),
    }
}

/// The bytecode, or the line and text of the first error.
fn run(compiler: &Compiler, text: &str) -> Result<Vec<u8>, (u32, String)> {
    compiler.compile(text).map_err(|error| match error {
        mlua::Error::SyntaxError { message, .. } => {
            let numbered = message.split_once(": ");
            let numbered = numbered.and_then(|(line, rest)| Some((line.parse().ok()?, rest)));
            numbered.map_or_else(|| (0, message.clone()), |(line, rest)| (line, rest.to_owned()))
        }
        other => (0, other.to_string()),
    })
}

const NO_GOTO: &str = "Luau has no `goto` and no labels; use `continue` for the next turn of a \
                       loop, `break` to leave it, or `return`";

/// The offset of a `goto name` or a `::name::`.
fn find_goto(tokens: &[Token<'_>]) -> Option<usize> {
    let jump = tokens.windows(2).find(|pair| pair[0].text == "goto" && pair[1].kind == Kind::Name);
    // After a value, `::` is a cast.
    let label = (0..tokens.len().saturating_sub(2)).find(|&at| {
        let starts_statement = at == 0 || tokens[at - 1].kind == Kind::Keyword;
        starts_statement && tokens[at].text == "::" && tokens[at + 2].text == "::"
    });
    jump.map(|jump| jump[0].start).or(label.map(|at| tokens[at].start))
}

/// The offset of the token that an error is about.
///
/// Luau's C interface gives only a line. With each token of that line moved to a line of its own,
/// the new line number names the token.
fn find_culprit(
    compiler: &Compiler,
    text: &str,
    on_line: &[Token<'_>],
    message: &str,
) -> Option<usize> {
    let first = on_line.first()?;
    // A line may not start with the bracket of a call, nor break inside an interpolated string.
    let can_lead = |token: &&Token<'_>| token.text != "(" && token.kind != Kind::Template;
    let starts: Vec<_> = on_line[1..].iter().filter(can_lead).map(|token| token.start).collect();
    let mut spread = String::with_capacity(text.len() + starts.len());
    let mut copied = 0;
    for &start in &starts {
        spread.extend([&text[copied..start], "\n"]);
        copied = start;
    }
    spread.push_str(&text[copied..]);

    // What follows " (to close" holds line and column numbers, which have moved.
    let gist = |message: &str| message.split(" (to close").next().map(str::to_owned);
    let moved = run(compiler, &spread).err().filter(|(_, again)| gist(again) == gist(message));
    let lines_down = moved.and_then(|(line, _)| line.checked_sub(first.line + 1));
    Some(lines_down.and_then(|index| starts.get(index as usize).copied()).unwrap_or(first.start))
}
