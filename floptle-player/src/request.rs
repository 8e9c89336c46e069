/// Something that a game wants of its host. Take these from
/// [`Runtime::take_requests`](crate::Runtime::take_requests) after each frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Request {
    /// Fill the screen, or stop. Answer with [`Event::Fullscreen`](crate::Event::Fullscreen).
    Fullscreen(bool),
    /// Hide the pointer and hold it in place, or free it. Answer with
    /// [`Event::PointerLocked`](crate::Event::PointerLocked).
    LockPointer(bool),
    /// Show this cursor, named as in CSS.
    Cursor(&'static str),
    /// Wait for the display between frames, or do not.
    Vsync(bool),
    /// Draw at most this many frames a second.
    FrameCap(Option<u32>),
    /// Shake a gamepad.
    Rumble {
        /// Which, from 0, or every one.
        pad: Option<u8>,
        /// From 0 to 1.
        strength: f32,
        /// For how long.
        seconds: f32,
    },
}
