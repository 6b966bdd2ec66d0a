//! Visits a JSON value together with its Go types.

use std::fmt::Write;

use serde_json::Value;

use super::Shape;

/// Calls `visit` with the path, shape and value of each node, parents first. What it adds to a node is visited
/// too. Fields that the table does not know are not.
pub fn walk(value: &mut Value, shape: Shape, visit: &mut dyn FnMut(&str, Shape, &mut Value)) {
    descend(&mut String::new(), value, shape, visit);
}

fn descend(path: &mut String, value: &mut Value, shape: Shape, visit: &mut dyn FnMut(&str, Shape, &mut Value)) {
    visit(path, shape, value);
    let mut enter = |step: std::fmt::Arguments<'_>, child: &mut Value, shape: Shape| {
        let parent = path.len();
        // Writing to a String cannot fail.
        let _ = path.write_fmt(step);
        descend(path, child, shape, visit);
        path.truncate(parent);
    };
    match (shape, value) {
        (Shape::Object(type_), Value::Object(fields)) => {
            for (name, child) in fields {
                if let Some(field) = type_.field(name) {
                    enter(format_args!(".{name}"), child, field.shape);
                }
            }
        }
        (Shape::List(item), Value::Array(items)) => {
            items.iter_mut().enumerate().for_each(|(index, child)| enter(format_args!("[{index}]"), child, *item));
        }
        (Shape::Map(entry), Value::Object(entries)) => {
            entries.iter_mut().for_each(|(key, child)| enter(format_args!("[{key}]"), child, *entry));
        }
        _ => {}
    }
}
