//! The settings of a bus's effects. Each effect is described once, as data.

use std::ops::RangeInclusive;

use super::fade::within;

/// One number of an effect.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// Its name, which is that of its field.
    pub name: &'static str,
    /// A number outside this is taken as the nearest within.
    pub range: RangeInclusive<f64>,
    /// What it is unless it is set.
    pub default: f64,
}

/// Any effect with its settings. Make one from a [`Reverb`], say, with `into`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effect {
    pub(crate) kind: EffectKind,
    pub(crate) values: Values,
}

/// In the order of [`EffectKind::settings`].
pub(crate) type Values = [f64; 5];

impl Effect {
    /// With its default settings.
    pub fn new(kind: EffectKind) -> Self {
        let mut effect = Self { kind, values: Values::default() };
        effect.values.iter_mut().zip(kind.settings()).for_each(|(value, it)| *value = it.default);
        effect
    }

    /// Which effect it is.
    pub fn kind(&self) -> EffectKind {
        self.kind
    }

    /// A number for each of its kind's settings.
    pub fn values(&self) -> &[f64] {
        &self.values[..self.kind.settings().len()]
    }

    /// Changes the setting of this name, if it has one.
    pub fn set(&mut self, name: &str, number: f64) {
        let mut all = self.values.iter_mut().zip(self.kind.settings());
        if let Some((value, Setting { range, .. })) = all.find(|it| it.1.name == name) {
            *value = within(number, *range.start(), *range.end());
        }
    }
}

macro_rules! effects {
    ($(#[doc = $about:literal] $kind:ident $name:literal {
        $(#[doc = $meaning:literal] $field:ident: $range:expr => $default:expr,)*
    })*) => {
        /// A bus has at most one effect of each kind, and its sound goes through them in this order.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum EffectKind {
            $(#[doc = $about] $kind,)*
        }

        impl EffectKind {
            /// Every kind, in order.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// Its name, in lower case.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            /// Its numbers, the most telling first.
            pub fn settings(self) -> &'static [Setting] {
                const ALL: &[&[Setting]] =
                    &[$(&[$(Setting { name: stringify!($field), range: $range, default: $default }),*]),*];
                ALL[self as usize]
            }
        }

        $(
            #[doc = $about]
            #[derive(Clone, Copy, Debug, PartialEq)]
            pub struct $kind {
                $(#[doc = $meaning] pub $field: f64,)*
            }

            impl Default for $kind {
                fn default() -> Self {
                    Self { $($field: $default),* }
                }
            }

            impl From<$kind> for Effect {
                fn from(settings: $kind) -> Self {
                    let mut effect = Self::new(EffectKind::$kind);
                    $(effect.set(stringify!($field), settings.$field);)*
                    effect
                }
            }

            impl $kind {
                pub(crate) fn of(&[$($field,)* ..]: &Values) -> Self {
                    Self { $($field),* }
                }
            }
        )*
    };
}

const HERTZ: RangeInclusive<f64> = 10.0..=24_000.0;
const RESONANCE: RangeInclusive<f64> = 0.1..=20.0;
const SHARE: RangeInclusive<f64> = 0.0..=1.0;
const SECONDS: RangeInclusive<f64> = 0.0001..=10.0;
const LEVEL: RangeInclusive<f64> = -80.0..=0.0;
const GAIN: RangeInclusive<f64> = -36.0..=24.0;

effects! {
    /// Takes away the bass, by 12 dB an octave.
    Highpass "highpass" {
        /// Where it begins, in hertz.
        frequency: HERTZ => 300.0,
        /// Its Q. Above the default it rings.
        resonance: RESONANCE => 0.707,
    }
    /// Takes away the treble, by 12 dB an octave.
    Lowpass "lowpass" {
        /// Where it begins, in hertz.
        frequency: HERTZ => 1000.0,
        /// Its Q. Above the default it rings.
        resonance: RESONANCE => 0.707,
    }
    /// Raises or lowers one band.
    Peak "peak" {
        /// The middle of the band, in hertz.
        frequency: HERTZ => 1000.0,
        /// Its Q. The higher, the narrower.
        resonance: RESONANCE => 1.0,
        /// In decibels.
        gain: GAIN => 6.0,
    }
    /// Echoes.
    Delay "delay" {
        /// Seconds from one to the next.
        time: 0.001..=2.0 => 0.25,
        /// How loud each is beside the last.
        feedback: 0.0..=0.95 => 0.4,
        /// The volume of the first.
        wet: SHARE => 0.4,
        /// The volume of the sound itself.
        dry: SHARE => 1.0,
    }
    /// The sound of a room.
    Reverb "reverb" {
        /// Seconds for it to fall by 60 dB.
        decay: 0.1..=30.0 => 1.5,
        /// How much sooner the treble dies, from 0 to 1.
        damping: SHARE => 0.4,
        /// The volume of the room.
        wet: SHARE => 0.3,
        /// The volume of the sound itself.
        dry: SHARE => 1.0,
    }
    /// Turns down what is loud.
    Compressor "compressor" {
        /// The level at which it begins, in decibels from full scale.
        threshold: LEVEL => -18.0,
        /// How many decibels over that go in for each that comes out.
        ratio: 1.0..=100.0 => 4.0,
        /// Seconds to take hold.
        attack: SECONDS => 0.005,
        /// Seconds to let go.
        release: SECONDS => 0.2,
        /// Decibels that are added afterwards.
        gain: GAIN => 0.0,
    }
    /// Turns a bus down while its [`sidechain`](super::Bus::sidechain) sounds.
    Duck "duck" {
        /// What its volume is multiplied by meanwhile.
        volume: SHARE => 0.3,
        /// The level of the other bus at which it begins, in decibels from full scale.
        threshold: LEVEL => -45.0,
        /// Seconds to take hold.
        attack: SECONDS => 0.03,
        /// Seconds to let go.
        release: SECONDS => 0.3,
    }
}
