//! The part of an object's metadata that decisions read. `managedFields` is never kept.

use serde::{Deserialize, Serialize};

use crate::kind::{Key, Kind};
pub use crate::labels::Labels;
use crate::shared::SharedList;
use crate::time::Time;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Meta {
    pub name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub uid: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub resource_version: String,
    #[serde(skip_serializing_if = "is_default")]
    pub generation: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub creation_timestamp: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deletion_timestamp: Option<Time>,
    #[serde(skip_serializing_if = "Labels::is_empty")]
    pub labels: Labels,
    #[serde(skip_serializing_if = "Labels::is_empty")]
    pub annotations: Labels,
    #[serde(skip_serializing_if = "is_default")]
    pub owner_references: SharedList<OwnerReference>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct OwnerReference {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub uid: String,
    pub controller: bool,
    pub block_owner_deletion: bool,
}

/// For `skip_serializing_if`: Go's `omitempty`.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Meta {
    pub fn key(&self, kind: Kind) -> Key {
        Key::new(kind, &self.namespace, &self.name)
    }

    /// Resource versions of one kind are ordered as integers.
    pub fn version(&self) -> u64 {
        self.resource_version.parse().unwrap_or(0)
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations.get(key).map(String::as_str)
    }

    pub fn controller(&self) -> Option<&OwnerReference> {
        self.owner_references.iter().find(|owner| owner.controller)
    }

    pub fn is_controlled_by(&self, owner: &Meta) -> bool {
        self.controller().is_some_and(|controller| controller.uid == owner.uid)
    }

    pub fn is_being_deleted(&self) -> bool {
        self.deletion_timestamp.is_some()
    }

    /// The owners of an object that only this one, of the given kind, controls.
    pub fn as_sole_owner(&self, kind: Kind) -> SharedList<OwnerReference> {
        vec![self.as_controller(kind)].into()
    }

    /// kubectl's copy of the manifest is as large as the object. The key stays, since a patch must know whether there
    /// are annotations.
    pub(crate) fn forget_last_applied(&mut self) {
        self.annotations.clear_values(|key| key == crate::names::LAST_APPLIED);
    }

    /// The reference that makes this object, of the given kind, another's controller.
    pub fn as_controller(&self, kind: Kind) -> OwnerReference {
        OwnerReference {
            api_version: kind.resource().api_version(),
            kind: kind.name().to_owned(),
            name: self.name.clone(),
            uid: self.uid.clone(),
            controller: true,
            block_owner_deletion: true,
        }
    }
}
