//! An edit to a script, in a form that a running host can take.

use crate::Code;

/// How to get from one version of a file to the next, for `Host::swap`. `plan_swap` makes one, and
/// its bytes can go to a host that has no parser.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Swap {
    pub(crate) file: String,
    /// The new version.
    pub(crate) code: Code,
    /// The same with only its changed statements left to run, and its functions numbered alike. It takes
    /// a table of each variable that is still held, in a list of one, and gives the same of them all,
    /// or else why it cannot.
    pub(crate) patch: Code,
    /// For each old function, in Luau's order: its new number or -1, and how far its lines move.
    pub(crate) successors: Vec<[i32; 2]>,
    /// For each new function: a `*` if a call that has begun could not go on, and then the variables
    /// of the top level that are hidden there, between spaces.
    pub(crate) functions: Vec<String>,
    /// The locals of the top level, between spaces.
    pub(crate) variables: String,
    /// Which of them a module returns.
    pub(crate) returned: String,
}

/// Why an edit cannot be swapped into running scripts.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unswappable(pub(crate) String);

impl Swap {
    /// The file that has changed.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// It with its code compiled, for a host of this same build.
    ///
    /// # Errors
    ///
    /// If its source does not compile for these vectors.
    pub fn to_bytes(&self, vectors: crate::VectorMode) -> Result<Vec<u8>, Box<crate::Fault>> {
        let compile = |code: &Code| match code {
            Code::Source(text) => crate::compile(&self.file, text, vectors),
            Code::Bytecode(bytes) => Ok(bytes.clone()),
        };
        let numbers = self.successors.as_flattened().iter().flat_map(|it| it.to_le_bytes());
        let head = [&self.file[..], &self.variables, &self.returned];
        let text = head.into_iter().chain(self.functions.iter().map(String::as_str));
        let text = text.collect::<Vec<_>>().join("\n").into_bytes();
        let fields = [compile(&self.code)?, compile(&self.patch)?, numbers.collect(), text];
        Ok(fields.map(|field| [&(field.len() as u32).to_le_bytes()[..], &field].concat()).concat())
    }

    /// Reads what [`Self::to_bytes`] gave. It holds bytecode, so trust it as you would a program.
    pub fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        let mut field = || {
            let length = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?);
            bytes.split_off(..length as usize)
        };
        let (code, patch) = (Code::Bytecode(field()?.into()), Code::Bytecode(field()?.into()));
        let numbers = field()?.as_chunks::<4>().0.as_chunks::<2>().0;
        let successors = numbers.iter().map(|pair| pair.map(i32::from_le_bytes)).collect();
        let mut lines = str::from_utf8(field()?).ok()?.split('\n').map(String::from);
        let (file, variables, returned) = (lines.next()?, lines.next()?, lines.next()?);
        Some(Self {
            file,
            code,
            patch,
            successors,
            variables,
            returned,
            functions: lines.collect(),
        })
    }
}
