//! The two forms that wire types are declared in.

/// Declares structs. A field's doc comment is its description in the CRD, and the brackets after its type
/// hold calls on its [`Field`](super::Field).
macro_rules! records {
    ($($(#[$meta:meta])* pub struct $name:ident {
        $($(#[doc = $doc:literal])* pub $field:ident: $type:ty $([$($rule:ident $(($argument:expr))?),*])?,)*
    })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $name {
            $($(#[doc = $doc])* pub $field: $type,)*
        }

        // A struct without fields uses neither its arguments nor all of the imports.
        #[allow(non_upper_case_globals, unused_variables, unused_imports)]
        const _: () = {
            use $crate::wire::{CamelCase, Field, Record, Wire, read_value};

            struct Fields;

            impl Fields {
                $(const $field: Field = {
                    const NAME: &CamelCase = &CamelCase::of(stringify!($field));
                    Field::new(NAME.as_str(), concat!($($doc),*), <$type>::schema)$($(.$rule($($argument)?))*)?
                };)*
            }

            let _ = Fields;

            impl Record for $name {
                const NAME: &'static str = stringify!($name);

                fn find(key: &str) -> Option<&'static str> {
                    const NAMES: &[&str] = &[$(Fields::$field.name),*];
                    NAMES.iter().copied().find(|name| *name == key)
                }

                fn fields() -> Vec<Field> {
                    vec![$(Fields::$field),*]
                }

                fn read<'de, A: serde::de::MapAccess<'de>>(&mut self, name: &str, map: &mut A) -> Result<(), A::Error> {
                    $(if name == const { Fields::$field.name } {
                        return read_value(map).map(|value| self.$field = value);
                    })*
                    Ok(())
                }

                fn write<M: serde::ser::SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
                    $(if const { Fields::$field.is_always_written } || !self.$field.is_omitted() {
                        map.serialize_entry(const { Fields::$field.name }, &self.$field)?;
                    })*
                    Ok(())
                }
            }
        };

        $crate::wire::records!(@traits $name);
    )*};

    (@traits $name:ident) => {
        impl $crate::wire::Wire for $name {
            fn schema() -> serde_json::Value {
                $crate::wire::record_schema(&<Self as $crate::wire::Record>::fields())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $crate::wire::serialize_record(self, serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::wire::deserialize_record(deserializer)
            }
        }
    };
}

/// Declares an enum of status words, ordered as listed. `Unset` comes first. It is the empty string, and also
/// any word that we do not know, so that a foreign status never makes its object unreadable.
macro_rules! words {
    ($(#[$meta:meta])* pub enum $name:ident { $($word:ident,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name {
            #[default]
            Unset,
            $($word,)*
        }

        impl $name {
            /// Every word but `Unset`.
            pub const ALL: &[Self] = &[$(Self::$word),*];

            pub const fn as_str(self) -> &'static str {
                match self {
                    Self::Unset => "",
                    $(Self::$word => stringify!($word),)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl $crate::wire::Wire for $name {
            fn schema() -> serde_json::Value {
                String::schema()
            }

            fn is_omitted(&self) -> bool {
                *self == Self::Unset
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = String::deserialize(deserializer)?;
                Ok(Self::ALL.iter().copied().find(|word| word.as_str() == text).unwrap_or_default())
            }
        }
    };
}

pub(crate) use {records, words};
