//! Generated calls of every function, here and in Go. `SPRIG_ORACLE` is the binary of tools/sprigoracle.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;
use serde_json::{Value as Json, json};
use tidegate_expr::Value;
use tidegate_notify::template::signatures;

use crate::office::rollout;
use crate::templates::{LANGUAGE, data, render};

/// Their results differ from call to call. `call` needs a function, which JSON cannot hold.
const UNSTEADY: &str = "now ago uuidv4 call shuffle randAlphaNum randAlpha randNumeric randAscii randBytes randInt";

fn pick(rng: &mut Rng, choices: &str) -> String {
    rng.choice(choices.split('¦').collect::<Vec<_>>()).unwrap().to_owned()
}

fn several(rng: &mut Rng, one: impl Fn(&mut Rng) -> String) -> Vec<String> {
    (0..rng.usize(..5)).map(|_| one(rng)).collect()
}

/// One choice from each of the lists.
fn assembled(rng: &mut Rng, lists: &[&str]) -> String {
    lists.iter().map(|choices| pick(rng, choices)).collect()
}

fn version(rng: &mut Rng) -> String {
    assembled(
        rng,
        &["¦¦v", "0¦0¦1¦1¦2", ".0¦.0¦.1¦.2¦.02¦", ".0¦.0¦.1¦.3¦", "¦¦¦¦¦¦¦¦¦-0¦-rc.2¦-rc.10¦-rc¦-01¦-", "¦¦¦¦+a.1"],
    )
}

fn constraint(rng: &mut Rng) -> String {
    let bound =
        |rng: &mut Rng| assembled(rng, &["¦¦v", "0¦0¦1¦1¦2¦*", ".0¦.1¦.2¦.x¦", ".0¦.1¦.3¦.X¦", "¦¦¦-0¦-rc.2¦+a"]);
    match rng.u8(..10) {
        0 => format!("{} - {}", bound(rng), bound(rng)),
        1..4 => [constraint(rng), pick(rng, " ¦,¦, ¦ , ¦ || ¦ || "), constraint(rng)].concat(),
        _ => assembled(rng, &["¦=¦!=¦>¦<¦>=¦=>¦<=¦=<¦~¦~>¦^¦^¦==", "¦¦ "]) + &bound(rng),
    }
}

fn url(rng: &mut Rng) -> String {
    let start = ["https://¦HTTP://¦git+ssh://¦//¦¦mailto:¦file:///¦///¦:", "¦¦¦¦a@¦a:p%40!@¦a@b:@¦@¦a b@"];
    let host = ["Web.test¦a¦a¦¦[::1]¦[fe80::1%25en0]¦[a]¦é%C3%A9¦a%20", "¦¦¦:443¦:¦:a¦:1,b:2"];
    let rest = ["¦/¦/a/../b¦/a b/%2F¦/é*¦/%z", "¦¦?¦?a=b c&d=%z?", "¦¦#¦#a%20b/(é)#"];
    assembled(rng, &[&start[..], &host, &rest].concat())
}

fn nested_map(rng: &mut Rng, depth: u8) -> String {
    let value = |rng: &mut Rng| match rng.bool() && depth > 0 {
        true => nested_map(rng, depth - 1),
        false => pick(rng, r#"0¦1¦2¦""¦"x"¦false¦true¦.none¦(list)¦(list 1)¦(list 2)¦(dict)"#),
    };
    format!("(dict {})", several(rng, |rng| pick(rng, r#""a" ¦"b" ¦"c" "#) + &value(rng)).join(" "))
}

fn argument(rng: &mut Rng, letter: char, is_ascii: bool) -> String {
    let quoted = |text: String| json!(text).to_string();
    let scalar = |rng: &mut Rng| {
        let letter = rng.choice(['s', 's', 'i', 'f', 'b']).unwrap();
        argument(rng, letter, is_ascii)
    };
    match letter {
        's' => {
            let pieces =
                format!("a¦b¦Web¦ ¦/¦.¦..¦-¦_¦7¦\n¦\"¦<&'>¦$1¦%¦*~¦\\{}", if is_ascii { "" } else { "¦é¦ß¦日" });
            quoted(several(rng, |rng| pick(rng, &pieces)).concat())
        }
        'N' => {
            let pieces = "a¦web¦Web¦HTTP¦X¦2¦40¦-¦_¦ ¦.¦/¦+¦$¦é¦É¦ß¦日¦«";
            quoted((0..rng.usize(..8)).map(|_| pick(rng, pieces)).collect())
        }
        'w' => quoted((0..rng.usize(..12)).map(|_| pick(rng, "a¦is¦web¦rollout¦ ¦ ¦ ¦\n")).collect()),
        'W' => rng.i32(-1..16).to_string(),
        'v' => quoted(version(rng)),
        'V' => quoted(constraint(rng)),
        'u' => quoted(url(rng)),
        'U' => {
            let part = |rng: &mut Rng| match &*pick(rng, "scheme¦host¦host¦path¦path¦query¦opaque¦fragment¦userinfo")
            {
                "userinfo" => format!(r#""userinfo" {:?}"#, pick(rng, "¦a¦a:p%40!¦a@b:¦a b¦%")),
                name => format!("{name:?} {}", pick(rng, "``¦`a`¦`a:1`¦`/a b/é`¦`*`¦`(%?#)`¦`//a`¦1")),
            };
            format!("(dict {})", several(rng, part).join(" "))
        }
        'M' => nested_map(rng, 2),
        'i' => rng.i32(-2..9).to_string(),
        'f' => format!("{:?}", f64::from(rng.i32(-5000..5000)) / 100.0),
        'b' => rng.bool().to_string(),
        'n' if rng.bool() => {
            pick(rng, r#""12"¦"-3"¦"1.5"¦"2.0"¦"010"¦"0x1f"¦"0"¦"a"¦""¦true¦.none¦(int64 4000)¦(list)"#)
        }
        'n' => {
            let letter = if rng.bool() { 'i' } else { 'f' };
            argument(rng, letter, is_ascii)
        }
        'l' => format!("(list {})", several(rng, scalar).join(" ")),
        'm' => format!(
            "(dict {})",
            several(rng, |rng| format!("{} {}", quoted(pick(rng, "a¦b¦¦7")), scalar(rng))).join(" ")
        ),
        'p' => quoted(pick(rng, r"a¦[a-z]+¦(\w)(b)?¦\d*¦^¦$¦¦\s|/¦(?i)web¦\.+¦(")),
        'j' => quoted(pick(rng, r#"1¦"a"¦[1,2.5,null]¦{"b":{"a":true},"a":1e21}¦{¦null¦"#)),
        'd' => quoted(pick(rng, "1h¦-90m¦1.5s¦2000h¦24h¦a¦0")),
        'z' => quoted(pick(rng, "UTC¦Europe/Berlin¦America/New_York¦Nowhere")),
        'L' => quoted(pick(rng, "2006-01-02¦15:04:05 MST¦Mon Jan _2 3:04PM¦2006-01-02T15:04:05Z07:00¦7")),
        'F' => quoted(several(rng, |rng| pick(rng, "%v¦%s¦%5v¦%%¦ a")).concat()),
        't' => format!(
            "(toDate \"2006-01-02 15:04\" \"20{:02}-{:02}-28 {:02}:30\")",
            rng.u8(..37),
            rng.u8(1..13),
            rng.u8(..24)
        ),
        _ => match rng.u8(..8) {
            0 => ".none".into(),
            1 => argument(rng, 'l', is_ascii),
            2 => argument(rng, 'm', is_ascii),
            _ => scalar(rng),
        },
    }
}

fn call(rng: &mut Rng, name: &str, parameters: &str) -> String {
    let mut letters = parameters.replace('c', &pick(rng, "s¦i¦f"));
    if letters.ends_with('*') {
        let repeated = letters.split_off(letters.len() - 2);
        letters += &repeated[..1].repeat(if name == "dig" { 0 } else { rng.usize(..4) });
    }
    // These count bytes, and Go leaves half a character, or takes a byte for one.
    let is_ascii = ["trunc", "substr", "nospace", "initials"].contains(&name);
    let arguments: Vec<String> = letters.chars().map(|letter| argument(rng, letter, is_ascii)).collect();
    let arguments = arguments.join(" ");
    match name {
        "keys" => format!("{{{{keys {arguments} | sortAlpha}}}}"),
        "values" => format!("{{{{values {arguments} | sortAlpha}}}}"),
        // Go makes an empty list of some negative sizes, and fails on the others.
        "chunk" | "mustChunk" => format!("{{{{{name} {}}}}}", arguments.trim_start_matches('-')),
        "b64dec" => format!("{{{{b64enc {arguments} | b64dec}}}}"),
        "b32dec" => format!("{{{{b32enc {arguments} | b32dec}}}}"),
        "typeIs" | "typeIsLike" => {
            let wanted =
                pick(rng, "int¦string¦float64¦bool¦<nil>¦[]interface {}¦map[string]interface {}¦semver.Version");
            let value = if rng.u8(..4) == 0 { r#"(semver "1")"#.into() } else { argument(rng, 'a', false) };
            format!("{{{{{name} {wanted:?} {value}}}}}")
        }
        "semver" => {
            let numbers = "{{$v.Major}} {{$v.Minor}} {{$v.Patch}} {{$v.IncMajor}} {{$v.IncMinor}} {{$v.IncPatch}}";
            let texts = "{{$v}} {{toJson $v}} {{$v.String}} {{$v.Prerelease}} {{$v.Metadata}}";
            let method = pick(rng, "Compare¦Equal¦LessThan¦LessThanEqual¦GreaterThan¦GreaterThanEqual");
            format!("{{{{$v := semver {arguments}}}}}{numbers} {texts} {{{{semver {:?} | $v.{method}}}}}", version(rng))
        }
        // What becomes of the arguments counts too.
        _ if ["set", "unset"].contains(&name) || parameters.starts_with('M') => {
            let others = (1..letters.len()).map(|index| format!(" (index $all {index})")).collect::<String>();
            format!("{{{{$all := list {arguments}}}}}.{{{{{name} (first $all){others}}}}} {{{{$all}}}}")
        }
        "printf" => format!("{{{{printf {} {}}}}}", json!(pick(rng, "%v¦%7v|¦a%%%-4v|")), argument(rng, 's', true)),
        // The dot keeps the output from counting as JSON.
        _ => format!(".{{{{{name} {arguments}}}}}"),
    }
}

/// Those where Go has a result, and we have another or none. Also how many Go refuses and we do not.
fn disagreements(sources: &[String], data: &Json) -> (Vec<(String, String)>, usize) {
    let input: String = sources.iter().map(|source| json!({"template": source, "data": data}).to_string()).collect();
    let mut oracle = Command::new(std::env::var_os("SPRIG_ORACLE").expect("SPRIG_ORACLE is not set"));
    // Argo Rollouts is built for Go 1.26, whose URLs are stricter.
    oracle.env("GODEBUG", "urlstrictcolons=1");
    let mut oracle = oracle.env("TZ", "UTC").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut pipe = oracle.stdin.take().unwrap();
    std::thread::spawn(move || pipe.write_all(input.as_bytes()).unwrap());
    let answers = String::from_utf8(oracle.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(answers.lines().count(), sources.len());
    let (mut found, mut lenient, data) = (Vec::new(), 0, Value::from_object(data));
    for (source, answer) in sources.iter().zip(answers.lines()) {
        let (theirs, ours) = (serde_json::from_str::<Json>(answer).unwrap(), render(source, &data));
        match theirs["text"].as_str() {
            Some(text) if ours.as_deref() != Ok(text) => {
                found.push((source.clone(), format!("Go {text:?}, ours {ours:?}")))
            }
            None if ours.is_ok() => lenient += 1,
            _ => {}
        }
    }
    (found, lenient)
}

#[test]
#[ignore = "needs SPRIG_ORACLE"]
fn each_function_agrees_with_gos() {
    let (mut rng, mut report, mut lenient) = (Rng::with_seed(1), Vec::new(), BTreeMap::new());
    let calls_of_each = std::env::var("FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    let functions: Vec<_> = signatures().filter(|(name, _)| UNSTEADY.split(' ').all(|it| it != *name)).collect();
    for (name, parameters) in &functions {
        let sources: Vec<String> = (0..calls_of_each).map(|_| call(&mut rng, name, parameters)).collect();
        let (found, count) = disagreements(&sources, &json!({}));
        report.extend(found.iter().take(2).map(|(source, how)| format!("({}) {source}: {how}", found.len())));
        lenient.extend((count > 0).then_some((name, count)));
    }
    println!("{} functions, {calls_of_each} calls each", functions.len());
    assert!(report.is_empty(), "{}", report.join("\n"));
    assert!(lenient.is_empty(), "only Go refuses: {lenient:?}");
    let language: Vec<String> = LANGUAGE.iter().map(|(source, _)| (*source).to_owned()).collect();
    assert_eq!(disagreements(&language, &data()), (vec![], 0));
}

#[test]
#[ignore = "needs SPRIG_ORACLE, and Argo Rollouts' notifications-install.yaml as ARGO_NOTIFICATIONS"]
fn argos_templates_render_alike() {
    let manifests = tidegate_manifests::read(&[std::env::var_os("ARGO_NOTIFICATIONS").unwrap().into()]).unwrap();
    let entries: BTreeMap<String, String> = serde_json::from_value(manifests[0].value["data"].clone()).unwrap();
    let config = tidegate_notify::Config::parse(tidegate_notify::Source { entries, ..Default::default() });
    assert_eq!(config.problems, []);
    let texts = |it: &Json| {
        [&it["message"], &it["email"]["subject"], &it["slack"]["attachments"]].map(|it| it.as_str().unwrap().to_owned())
    };
    let sources: Vec<String> = config.templates().flat_map(|(_, template)| texts(template)).collect();
    let mut other = rollout();
    other["spec"]["strategy"] = json!({"blueGreen": {"activeService": "a"}});
    other["spec"]["template"]["spec"]["containers"] =
        json!([{"name": "a", "image": "a:1"}, {"name": "b", "image": "b:2"}]);
    other["status"]["currentStepIndex"] = 2.into();
    for rollout in [rollout(), other] {
        assert_eq!(disagreements(&sources, &json!({"rollout": rollout})), (vec![], 0));
    }
    println!("{} texts agree", sources.len());
}
