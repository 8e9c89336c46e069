//! On a system whose layout is not asked for, each key's label is learnt as it is pressed.

pub(super) fn labels() -> Option<Vec<(crate::Key, char)>> {
    None
}
