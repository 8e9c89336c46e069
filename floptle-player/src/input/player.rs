/// One of the people whose input a game takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlayerId(u8);

impl PlayerId {
    /// The only one, unless [`Options::players`](crate::Options::players) says otherwise.
    pub const FIRST: Self = Self(1);
    /// The highest number that a player can have.
    pub const MAX: u8 = 8;

    /// From the number that scripts use, if that is from 1 to [`MAX`](Self::MAX).
    pub fn new(number: u8) -> Option<Self> {
        (1..=Self::MAX).contains(&number).then_some(Self(number))
    }

    /// The number that scripts use.
    pub fn number(self) -> u8 {
        self.0
    }

    /// Its place in a list of those after the first.
    pub(crate) fn index_among_others(self) -> Option<usize> {
        usize::from(self.0).checked_sub(2)
    }
}
