/// Why a sound cannot be loaded or played. A message reads on from the file's name and a colon.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file is none of the three formats.
    #[error("this is not an Ogg Vorbis, WAV or MP3 file; convert it to one of those")]
    UnknownFormat,

    /// The file is sound, but of a kind or size that is not played.
    #[error("{what} is not supported; {cure}")]
    Unsupported {
        /// What the file holds.
        what: String,
        /// What to do about it.
        cure: &'static str,
    },

    /// The file breaks the rules of its format.
    #[error("this {format} file is damaged at byte {offset}: {fault}; export it again")]
    Damaged {
        /// The format's name.
        format: &'static str,
        /// Where the faulty part starts.
        offset: usize,
        /// What is wrong there.
        fault: &'static str,
    },

    /// The program is a web player that was exported for a game with no sound of this format.
    #[error("this player has no {format} decoder; export the game again")]
    NoDecoder {
        /// The format's name.
        format: &'static str,
    },

    /// The file holds no samples.
    #[error("this sound has no samples; export it again with something in it")]
    Empty,

    /// Every voice is taken by a loop or by music, which never give way.
    #[error("{0} loops and pieces of music are playing already; stop some before starting more")]
    TooManyVoices(usize),

    /// A bus was to lead to itself, or to one that leads to it. Every bus leads to the master.
    #[error("a bus cannot be put inside itself, or inside a bus that is in it")]
    BusLoop,
}
