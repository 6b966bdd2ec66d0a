//! What each service sends.

use serde_json::Value;
use tidegate_notify::{Config, Destination, Source};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use crate::cases::{self, accept};
use crate::mock::{Reply, Server, ok, self_signed};
use crate::office::{network, source, subject};

fn has(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Object(fields) => fields.iter().all(|(name, part)| has(&whole[name], part)),
        Value::Array(items) => items.iter().enumerate().all(|(index, part)| has(&whole[index], part)),
        _ => whole == part,
    }
}

async fn send(
    index: usize,
    reply: fn(&crate::mock::Request) -> Reply,
) -> (Value, Server, Result<(), tidegate_notify::Failure>) {
    let is_secure = cases::all("http://a", "")[index]["settings"]["scheme"] == "https";
    let server = Server::start_with(is_secure.then(|| self_signed("localhost", false, 2999).0), reply).await;
    let mut case = cases::all(&server.url, &server.url).swap_remove(index);
    if is_secure {
        case["settings"]["insecureSkipVerify"] = true.into();
    }
    let secrets = cases::secrets(&server.url).into_iter().map(|(key, text)| (key.to_owned(), text.into())).collect();
    let config = Config::parse(Source { entries: cases::entries(&case).into(), secrets, is_self_service: false });
    assert_eq!(config.problems, []);
    let to = Destination { service: cases::name(&case).into(), recipient: case["recipient"].as_str().unwrap().into() };
    let sent = config.send(&network(), std::slice::from_ref(&to.service), &subject(), &to).await;
    (case, server, sent)
}

#[tokio::test]
async fn each_service_sends_what_its_api_takes() {
    let mut tried = vec!["email".to_owned(), "nats".to_owned()];
    for index in 0..cases::all("http://a", "").len() {
        let (case, server, sent) = send(index, accept).await;
        sent.unwrap_or_else(|failure| panic!("{}: {failure:?}", cases::name(&case)));
        assert_eq!(server.requests().iter().map(cases::line).collect::<Value>(), case["requests"]);
        let bodies: Value = server.requests().iter().map(cases::body).collect();
        assert!(has(&bodies, &case["bodies"]), "{}: {bodies}", cases::name(&case));
        tried.push(cases::name(&case).to_owned());
    }
    tried.sort();
    assert_eq!(tried, Vec::from_iter(tidegate_notify::kinds()));
}

#[tokio::test]
async fn each_service_tells_an_outage_from_a_refusal() {
    for index in 0..cases::all("http://a", "").len() {
        let (case, _, outage) =
            send(index, |_| Reply::Raw(b"HTTP/1.1 429 X\r\nretry-after: 7\r\ncontent-length: 0\r\n\r\n".into())).await;
        assert_eq!(outage.unwrap_err().retry_after.map(|it| it.as_secs()), Some(7), "{}", cases::name(&case));
        let refusal = send(index, |request| Reply::Body(401, request.head.clone())).await.2.unwrap_err();
        assert!(refusal.retry_after.is_none() && !refusal.message.contains(cases::TOKEN), "{refusal:?}");
    }
}

pub async fn notify(entries: &[(&str, &str)], to: &str) -> Result<(), tidegate_notify::Failure> {
    let config = Config::parse(source(entries));
    assert_eq!(config.problems, []);
    config.send(&network(), &["a".into()], &subject(), &Destination::parse(to)).await
}

#[tokio::test]
async fn slack_keeps_a_group_in_one_thread() {
    let (slack, network) = (Server::start(accept).await, network());
    let service = format!("{{token: a, apiURL: '{}'}}", slack.url);
    let template = "{message: a, slack: {groupingKey: one, deliveryPolicy: PostAndUpdate}}";
    let config = Config::parse(source(&[("service.slack", &service), ("template.a", template)]));
    for _ in 0..2 {
        config.send(&network, &["a".into()], &subject(), &Destination::parse("slack:ops")).await.unwrap();
    }
    let requests = slack.requests();
    let said = requests.iter().map(|it| (cases::line(it), cases::body(it)));
    let said: Vec<_> =
        said.map(|(line, body)| format!("{line} {} {} {}", body["channel"], body["ts"], body["thread_ts"])).collect();
    let (post, update) = (r#"POST /chat.postMessage "ops" null"#, r#"POST /chat.update "C1" "1.2" null"#);
    assert_eq!(said, [format!("{post} null"), update.into(), format!("{post} \"1.2\"")]);
    assert!(requests[1].body.contains("attachments=%5B%5D&blocks=%5B%5D"), "{}", requests[1].body);
}

#[tokio::test]
async fn a_refusal_with_status_200_is_a_failure() {
    let server = Server::start(|_| ok(r#"{"ok": false, "error": "channel_not_found"}"#)).await;
    for (name, settings) in [
        ("slack", "{token: a, apiURL: MOCK}"),
        ("teams", "recipientUrls: {ops: MOCK}"),
        ("googlechat", "webhooks: {ops: MOCK}"),
    ] {
        let entries =
            [(&*format!("service.{name}"), &*settings.replace("MOCK", &server.url)), ("template.a", "message: a")];
        assert!(notify(&entries, &format!("{name}:ops")).await.unwrap_err().message.contains("channel_not_found"));
    }
}

/// Greets, answers each line, and returns all that it was told.
pub async fn converse(greeting: &'static str, answer: fn(&str, &str) -> &'static str) -> (u16, JoinHandle<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    let serve = async move {
        let (mut stream, mut heard, mut line) =
            (BufReader::new(listener.accept().await.unwrap().0), String::new(), String::new());
        stream.write_all(greeting.as_bytes()).await.unwrap();
        while stream.read_line(&mut line).await.unwrap_or(0) > 0
            && stream.write_all(answer(&heard, &line).as_bytes()).await.is_ok()
        {
            heard += &std::mem::take(&mut line);
        }
        heard
    };
    (port, tokio::spawn(serve))
}

#[tokio::test]
async fn a_mails_subject_adds_no_header() {
    let (port, server) = converse("220 a\r\n", |heard, line| match line {
        "DATA\r\n" => "354 a\r\n",
        _ if line != ".\r\n" && heard.contains("DATA\r\n") && !heard.contains("\r\n.\r\n") => "",
        _ => "250 a\r\n",
    })
    .await;
    let service = format!("{{host: 127.0.0.1, port: {port}, from: ci@example.test}}");
    let template = r#"{message: body, email: {subject: "web\r\nBcc: c@example.test"}}"#;
    notify(&[("service.email", &service), ("template.a", template)], "email:a@example.test, b@example.test")
        .await
        .unwrap();
    let heard = server.await.unwrap();
    assert_eq!(heard.matches("RCPT TO").count(), 2);
    assert!(
        heard.contains("\r\nSubject: web  Bcc: c@example.test\r\n") && heard.contains("\r\n\r\nbody\r\n"),
        "{heard}"
    );
}

#[tokio::test]
async fn a_mail_is_tried_again_unless_its_refusal_is_permanent() {
    for (greeting, is_passing) in [("421 busy\r\n", true), ("554 go away\r\n", false)] {
        let (port, _server) = converse(greeting, |_, _| "").await;
        let service = format!("{{host: 127.0.0.1, port: {port}, from: ci@localhost}}");
        let entries = [("service.email", &*service), ("template.a", "message: a")];
        let failure = notify(&entries, "email:a@example.test").await.unwrap_err();
        assert!(failure.message.contains(&greeting[..3]) && failure.retry_after.is_some() == is_passing, "{failure:?}");
    }
}

#[tokio::test]
async fn nats_gets_a_publication_with_headers_and_no_forged_one() {
    let (port, server) = converse("INFO {}\r\n", |_, line| if line == "PING\r\n" { "PONG\r\n" } else { "" }).await;
    let service = format!("{{url: 'nats://127.0.0.1:{port}', username: a, password: $token, headers: {{team: shop}}}}");
    let entries = [("service.nats", &*service), ("template.a", "message: out")];
    assert!(notify(&entries, "nats:a 0\r\nPUB b").await.unwrap_err().message.contains("no subject"));
    notify(&entries, "nats:updates").await.unwrap();
    let heard = server.await.unwrap();
    assert!(heard.contains(r#""pass":"s3cret-token""#), "{heard}");
    assert!(heard.ends_with("HPUB updates 24 27\r\nNATS/1.0\r\nteam: shop\r\n\r\nout\r\nPING\r\n"), "{heard}");
}
