//! Reading and editing JSON of any shape. `Value`'s own mutable indexing panics on the wrong one.

use serde_json::{Map, Value};
use tidegate_api::meta::Labels;

pub trait Json {
    /// Empty unless it is a string.
    fn text(&self) -> &str;
    /// Empty unless it is a list.
    fn items(&self) -> &[Value];
    /// The members that are strings.
    fn labels(&self) -> Labels;
    /// The list at a path of member names, if there is one.
    fn list_mut(&mut self, path: &[&str]) -> Option<&mut Vec<Value>>;
    /// Sets a member, and makes objects of whatever is on the way to it.
    fn put(&mut self, path: &[&str], value: impl Into<Value>);
    fn unset(&mut self, path: &[&str]);

    fn items_mut(&mut self, path: &[&str]) -> &mut [Value] {
        self.list_mut(path).map(Vec::as_mut_slice).unwrap_or_default()
    }

    fn put_or_unset(&mut self, path: &[&str], value: Option<impl Into<Value>>) {
        match value {
            Some(value) => self.put(path, value),
            None => self.unset(path),
        }
    }

    fn annotate(&mut self, key: &str, value: Option<&str>) {
        self.put_or_unset(&["metadata", "annotations", key], value);
    }
}

fn member_mut<'a>(value: &'a mut Value, path: &[&str]) -> Option<&'a mut Value> {
    path.iter().try_fold(value, |value, name| value.get_mut(name))
}

impl Json for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn items(&self) -> &[Value] {
        self.as_array().map(Vec::as_slice).unwrap_or_default()
    }

    fn labels(&self) -> Labels {
        let members = self.as_object().into_iter().flatten();
        members.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned()))).collect()
    }

    fn list_mut(&mut self, path: &[&str]) -> Option<&mut Vec<Value>> {
        member_mut(self, path)?.as_array_mut()
    }

    fn put(&mut self, path: &[&str], value: impl Into<Value>) {
        let mut place = self;
        for name in path {
            if !place.is_object() {
                *place = Map::new().into();
            }
            place = &mut place[name];
        }
        *place = value.into();
    }

    fn unset(&mut self, path: &[&str]) {
        if let Some((name, parent)) = path.split_last()
            && let Some(Value::Object(members)) = member_mut(self, parent)
        {
            members.remove(*name);
        }
    }
}
