//! A `template.NAME` entry: a message, and a block for each service, whose texts are all templates.

use std::time::SystemTime;

use serde_json::{Map, Value as Json};
use tidegate_expr::Value;

use crate::fields::Fields;
use crate::services;
use crate::template::{Setting, Template};

pub struct Layout {
    /// As it was written.
    pub source: Json,
    parts: Vec<(String, Part)>,
    /// The keys of the parts that name `cause`.
    pub with_cause: Vec<String>,
}

enum Part {
    Text(Template),
    List(Vec<Part>),
    Map(Vec<(String, Part)>),
    Fixed(Json),
}

impl Layout {
    /// Also returns the fields that mean nothing.
    pub fn parse(source: Json) -> Result<(Self, Vec<String>), String> {
        let fields = Fields(&source);
        let mut unknown = Vec::new();
        fields.check("message")?;
        for (key, block) in fields.entries().filter(|(key, _)| !key.eq_ignore_ascii_case("message")) {
            let Some(kind) = services::find(&key.to_lowercase()).filter(|kind| !kind.block.is_empty()) else {
                unknown.push(key.to_owned());
                continue;
            };
            // Webhooks have a block for each name.
            let named = block.entries().map(|(name, inner)| (format!("{key}.{name}"), inner));
            let is_named = kind.name == "webhook" && block.0.is_object();
            for (path, block) in if is_named { named.collect() } else { vec![(key.to_owned(), block)] } {
                let strangers = block.check(kind.block).map_err(|problem| format!("{path}: {problem}"))?;
                unknown.extend(strangers.into_iter().map(|field| format!("{path}.{field}")));
            }
        }
        let known = fields.entries().filter(|(key, _)| !unknown.iter().any(|it| it == key));
        let parts = known.map(|(key, value)| Ok((key.to_lowercase(), Part::parse(key, value)?)));
        let parts: Vec<(String, Part)> = parts.collect::<Result<_, String>>()?;
        let with_cause = parts.iter().filter(|(_, part)| part.names("cause")).map(|(key, _)| key.clone()).collect();
        Ok((Self { source, parts, with_cause }, unknown))
    }

    /// Lays the parts that are `wanted` over what earlier templates made. An empty text replaces nothing.
    pub fn render(
        &self,
        wanted: impl Fn(&str) -> bool,
        variables: &Value,
        now: SystemTime,
        made: &mut Map<String, Json>,
    ) -> Result<(), String> {
        let mut rendering = Rendering { variables, now, bytes: 0 };
        for (key, part) in self.parts.iter().filter(|(key, _)| wanted(key)) {
            overlay(made.entry(key).or_insert(Json::Null), rendering.part(key, part)?);
        }
        Ok(())
    }
}

impl Part {
    fn names(&self, field: &str) -> bool {
        match self {
            Self::Text(template) => template.names(field),
            Self::List(items) => items.iter().any(|item| item.names(field)),
            Self::Map(entries) => entries.iter().any(|(_, inner)| inner.names(field)),
            Self::Fixed(_) => false,
        }
    }

    fn parse(path: &str, value: Fields<'_>) -> Result<Self, String> {
        let entry = |(key, inner): (&str, _)| Ok((key.to_owned(), Self::parse(&format!("{path}.{key}"), inner)?));
        Ok(match value.0 {
            Json::String(text) => Self::Text(Template::parse(text).map_err(|problem| format!("{path}: {problem}"))?),
            Json::Array(_) => Self::List(value.items().map(|item| Self::parse(path, item)).collect::<Result<_, _>>()?),
            Json::Object(_) => Self::Map(value.entries().map(entry).collect::<Result<_, String>>()?),
            other => Self::Fixed(other.clone()),
        })
    }
}

struct Rendering<'a> {
    variables: &'a Value,
    now: SystemTime,
    bytes: usize,
}

impl Rendering<'_> {
    const MOST_BYTES: usize = 1 << 20;

    fn part(&mut self, path: &str, part: &Part) -> Result<Json, String> {
        Ok(match part {
            Part::Text(template) => {
                let is_url = path.starts_with("webhook.") && path.to_lowercase().ends_with(".path");
                let text = template.render(self.variables, if is_url { Setting::Url } else { Setting::Text }, self.now);
                let text = text.map_err(|problem| format!("{path}: {problem}"))?;
                self.bytes += text.len();
                if self.bytes > Self::MOST_BYTES {
                    return Err(format!("its texts together exceed {} MiB", Self::MOST_BYTES >> 20));
                }
                text.into()
            }
            Part::List(items) => items.iter().map(|item| self.part(path, item)).collect::<Result<_, _>>()?,
            Part::Map(entries) => {
                let entry =
                    |(key, inner): &(String, Part)| Ok((key.clone(), self.part(&format!("{path}.{key}"), inner)?));
                Json::Object(entries.iter().map(entry).collect::<Result<_, String>>()?)
            }
            Part::Fixed(value) => value.clone(),
        })
    }
}

fn overlay(below: &mut Json, above: Json) {
    match (below, above) {
        (Json::Object(below), Json::Object(above)) => {
            above.into_iter().for_each(|(key, value)| overlay(below.entry(key).or_insert(Json::Null), value));
        }
        (below, above) if below.is_null() || !(above.is_null() || above == "") => *below = above,
        _ => {}
    }
}
