//! The macros with which a component is declared, once.

/// Declares a struct and its [`Description`](crate::Description) together.
///
/// Each field has a sentence, a [type](crate::FieldType), a default, and after `=>` any constant range for
/// its numbers. Scripts know `blocks_light` as `blocksLight`. Follow it with an `impl` of
/// [`Component`](crate::Component), which may be empty. The [crate's example](crate) shows one.
#[macro_export]
macro_rules! component {
    (
        $(#[doc = $about:literal])+
        $visibility:vis struct $name:ident($key:literal) {
            $($(#[doc = $sentence:literal])+ $field:ident: $type:ty = $default:expr $(=> $range:expr)?,)*
        }
    ) => {
        $(#[doc = $about])+
        #[derive(Clone, Debug, PartialEq)]
        $visibility struct $name {
            $($(#[doc = $sentence])+ pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $crate::Described for $name {
            const NAME: &'static str = $key;
            const ABOUT: &'static str = $crate::sentences!($($about),+);

            fn fields() -> Vec<$crate::Field> {
                // As data, since code for each field would be far larger in a page.
                const FIELDS: &[$crate::Declared] = &[$($crate::Declared {
                    name: stringify!($field),
                    about: $crate::sentences!($($sentence),+),
                    kind: <$type as $crate::FieldType>::KIND,
                    is_optional: <$type as $crate::FieldType>::IS_OPTIONAL,
                    range: &[$($range)?],
                }),*];
                $crate::Declared::fields(FIELDS)
            }

            fn get(&self, field: usize) -> $crate::Value {
                let mut numbers = 0..;
                $(if numbers.next() == Some(field) {
                    return $crate::FieldType::to_value(&self.$field);
                })*
                $crate::Value::Nil
            }

            fn set(&mut self, field: usize, value: $crate::Value) {
                let mut numbers = 0..;
                $(if numbers.next() == Some(field) {
                    if let Some(value) = $crate::FieldType::from_value(value) {
                        self.$field = value;
                    }
                    return;
                })*
            }
        }
    };
}

/// A description's words, which a page has no use for.
#[doc(hidden)]
#[macro_export]
macro_rules! sentences {
    ($($line:literal),+) => {
        if cfg!(target_family = "wasm") { "" } else { concat!($($line),+) }
    };
}

/// Declares an enum that a [`component!`]'s field can hold, with the name of each variant.
#[macro_export]
macro_rules! choice {
    (
        $(#[doc = $about:literal])+
        $visibility:vis enum $name:ident {
            $($(#[doc = $sentence:literal])+ $variant:ident = $key:literal,)+
        }
    ) => {
        $(#[doc = $about])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $visibility enum $name {
            $($(#[doc = $sentence])+ $variant,)+
        }

        impl $crate::FieldType for $name {
            const KIND: $crate::Kind = $crate::Kind::Choice(&[$($key),+]);

            fn to_value(&self) -> $crate::Value {
                [$($key),+][*self as usize].into()
            }

            fn from_value(value: $crate::Value) -> Option<Self> {
                let $crate::Value::Text(name) = value else { return None };
                [$(($key, Self::$variant)),+].into_iter().find(|it| *it.0 == *name).map(|it| it.1)
            }
        }
    };
}
