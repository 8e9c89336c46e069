//! Asks the X server, or Wayland's, what each key types.

use winit::keyboard::PhysicalKey;
use winit::platform::scancode::PhysicalKeyExtScancode;
use x11rb::protocol::xproto::ConnectionExt;

use crate::Key;
use crate::desktop::events::code_of;

/// X numbers a key this much higher than Linux does.
const FIRST_KEYCODE: u8 = 8;
/// The keys that type are among this many.
const KEYS: u8 = 128;

/// Those of the first layout that are in Latin-1, where a symbol's number is its character's.
pub(super) fn labels() -> Option<Vec<(Key, char)>> {
    let (connection, _) = x11rb::connect(None).ok()?;
    let mapping = connection.get_keyboard_mapping(FIRST_KEYCODE, KEYS).ok()?.reply().ok()?;
    let symbols = mapping.keysyms.iter().step_by(usize::from(mapping.keysyms_per_keycode).max(1));
    let label = |(scancode, &symbol): (u32, &u32)| {
        let key = Key::named(&code_of(PhysicalKey::from_scancode(scancode)))?;
        Some((key, u8::try_from(symbol).ok()?.into()))
    };
    Some((0..).zip(symbols).filter_map(label).collect())
}
