//! URLs as Go's `net/url` reads and writes them. Unlike the `url` crate, it takes relative ones and normalises nothing.
//!
//! No error quotes the URL, which may hold a password.

use std::net::Ipv6Addr;

use percent_encoding::{percent_decode_str, percent_encode_byte};
use tidegate_expr::Value;

use super::{Call, Function};
use crate::template::Returned;

/// What each part keeps unescaped, besides letters, digits and `-_.~`.
const IN_USER: &str = "$&+,;=";
const IN_HOST: &str = "!$&'()*+,;=:[]<>\"";
const IN_PATH: &str = "$&+,/:;=@";
const IN_FRAGMENT: &str = "$&+,/:;=?@!()*";

pub const FUNCTIONS: &[Function] = &[Function::new("urlParse", "u", parse), Function::new("urlJoin", "U", join)];

fn parse(call: &Call<'_>) -> Returned {
    let (address, fragment) = cut(call.text(0)?, '#');
    if address.contains(|character: char| character.is_ascii_control()) {
        return Err("it has a control character".into());
    }
    let (scheme, rest) = address.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", address));
    let (scheme, (rest, query)) = (scheme.to_ascii_lowercase(), cut(rest, '?'));
    let (opaque, authority, path) = match rest.strip_prefix("//") {
        Some(after) if !scheme.is_empty() || !after.starts_with('/') => {
            let (authority, path) = after.split_at(after.find('/').unwrap_or(after.len()));
            ("", authority, path)
        }
        _ if !scheme.is_empty() && !rest.starts_with('/') => (rest, "", ""),
        _ if cut(rest, '/').0.contains(':') => return Err("its scheme is missing or malformed".into()),
        _ => ("", "", rest),
    };
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let host = parse_host(&scheme, host).ok_or("its host or port is malformed")?;
    let name = host.rsplit_once(':').filter(|(_, port)| is_port(port)).map_or(&*host, |(name, _)| name);
    let name = name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name);
    let decoded = |part| unescaped(part).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let (user, path, fragment) = (user_info(user)?, decoded(path)?, decoded(fragment)?);
    let parts = [
        ("scheme", &*scheme),
        ("opaque", opaque),
        ("userinfo", &user),
        ("host", &host),
        ("hostname", name),
        ("path", &path),
        ("query", query),
        ("fragment", &fragment),
    ];
    Ok(Value::map(parts.map(|(name, part)| (name, part.into()))))
}

fn join(call: &Call<'_>) -> Returned {
    let parts = call.map(0)?;
    let part = |name| parts.field(name).map_or(Some(""), Value::as_str).ok_or_else(|| format!("{name} is no string"));
    let (scheme, user, host, path) = (part("scheme")?, user_info(part("userinfo")?)?, part("host")?, part("path")?);
    let between =
        |before, text: &str, after| if text.is_empty() { String::new() } else { [before, text, after].concat() };
    let mut url = between("", scheme, ":") + part("opaque")?;
    if part("opaque")?.is_empty() {
        if !host.is_empty() || !user.is_empty() || !scheme.is_empty() && !path.is_empty() {
            url += &format!("//{}{}", between("", &user, "@"), escaped(host.as_bytes(), IN_HOST));
        }
        if !host.is_empty() && !path.is_empty() && !path.starts_with('/') {
            url += "/";
        } else if url.is_empty() && cut(path, '/').0.contains(':') {
            // Or else it would read as a scheme.
            url += "./";
        }
        url += &escaped(path.as_bytes(), if path == "*" { "*" } else { IN_PATH });
    }
    let fragment = escaped(part("fragment")?.as_bytes(), IN_FRAGMENT);
    Ok([url, between("?", part("query")?, ""), between("#", &fragment, "")].concat().into())
}

fn cut(text: &str, at: char) -> (&str, &str) {
    text.split_once(at).unwrap_or((text, ""))
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(|character| character.is_ascii_alphanumeric() || "+-.".contains(character))
}

fn is_port(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_kept(byte: u8, kept: &str) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) || kept.as_bytes().contains(&byte)
}

fn escaped(bytes: &[u8], kept: &str) -> String {
    let escape =
        |byte: &u8| if is_kept(*byte, kept) { char::from(*byte).into() } else { percent_encode_byte(*byte).to_owned() };
    bytes.iter().map(escape).collect::<Vec<String>>().concat()
}

fn unescaped(text: &str) -> Returned<Vec<u8>> {
    let is_escape = |after: &str| after.as_bytes().get(..2).is_some_and(|pair| pair.iter().all(u8::is_ascii_hexdigit));
    let is_valid = text.split('%').skip(1).all(is_escape);
    if is_valid { Ok(percent_decode_str(text).collect()) } else { Err("a % is not followed by two hex digits".into()) }
}

/// Escaped anew.
fn user_info(text: &str) -> Returned<String> {
    if !text.bytes().all(|byte| is_kept(byte, "!$&'()*+,;=:%@")) {
        return Err("its userinfo has a character that must be escaped".into());
    }
    let parts = text.splitn(2, ':').map(|part| Ok(escaped(&unescaped(part)?, IN_USER)));
    Ok(parts.collect::<Returned<Vec<_>>>()?.join(":"))
}

fn parse_host(scheme: &str, host: &str) -> Option<String> {
    let port = match host.strip_prefix('[') {
        Some(literal) => {
            let (address, after) = literal.rsplit_once(']')?;
            address.split("%25").next()?.parse::<Ipv6Addr>().ok().filter(|_| !address.ends_with("%25"))?;
            if after.is_empty() { "" } else { after.strip_prefix(':')? }
        }
        None if matches!(scheme, "http" | "https") => cut(host, ':').1,
        // Databases' URLs list several hosts, each with a port.
        None => host.rsplit_once(':').map_or("", |(_, port)| port),
    };
    let is_allowed = |byte: u8| !byte.is_ascii() || byte == b'%' || is_kept(byte, IN_HOST);
    let may_be_escaped =
        |after: &str| after.starts_with("25") || !after.starts_with(|digit| ('0'..'8').contains(&digit));
    let is_valid = is_port(port) && host.rfind('[').is_none_or(|at| at == 0) && host.bytes().all(is_allowed);
    let bytes = unescaped(host).ok().filter(|_| is_valid && host.split('%').skip(1).all(may_be_escaped))?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
