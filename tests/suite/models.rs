//! What model servers really send, and what goes wrong on the way.

use serde_json::json;

use crate::rolling::connected;
use crate::support::model::{Answer, Request, Server, delta};
use crate::support::prose::{chinese, english};
use crate::support::sandbox::Sandbox;

pub fn ready(answer: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> (Sandbox, Server) {
    let (book, server) = connected("en", answer);
    book.approved_card(1, "");
    (book, server)
}

#[track_caller]
fn assert_nothing_written(book: &Sandbox) {
    assert_eq!(book.next_action(), "continue_existing_cards");
    book.assert_clean();
}

#[test]
fn no_model_is_an_error_with_the_way_to_connect_one() {
    let book = Sandbox::with_book("en");
    book.approved_card(1, "");
    book.run("run").exits(2).says("No model is configured").says("INKGATE_BASE_URL");
    book.run("run --detach").exits(2).says("No model is configured");
    book.run("doctor").exits(1).says("No model is configured").says("files and repository are in order");
    assert_nothing_written(&book);
}

#[test]
fn a_refused_connection_names_the_address() {
    let mut book = Sandbox::with_book("en");
    book.approved_card(1, "");
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    book.set("INKGATE_BASE_URL", &format!("http://user:hunter2@{address}"));
    book.set("INKGATE_MODEL", "m");
    let ran = book
        .run("run")
        .exits(2)
        .says(&format!("http://{address}/v1/chat/completions"))
        .says("refused")
        .says("server is running");
    assert!(!ran.stderr.contains("hunter2"));
    assert_nothing_written(&book);
}

#[test]
fn a_401_is_not_retried_and_the_key_is_never_shown_or_stored() {
    let (mut book, server) = ready(|_| {
        Answer::Status("401 Unauthorized", json!({ "error": { "message": "Bad key sk-secret-123" } }).to_string())
    });
    book.set("INKGATE_API_KEY", "sk-secret-123");
    let ran = book.run("run --json").exits(2).says("HTTP 401").says("Bad key ***").says("INKGATE_API_KEY");
    assert_eq!(ran.json()["outcome"], "blocked");
    assert!(!format!("{ran:?}{}", book.read(".git/inkgate/run.jsonl")).contains("sk-secret"));
    assert_eq!(server.requests("draft").len(), 1);
    assert_eq!(server.requests("draft")[0].headers["authorization"], "Bearer sk-secret-123");
    assert_nothing_written(&book);
}

#[test]
fn a_stream_that_is_cut_short_is_continued_and_not_paid_for_twice() {
    let cuts: [fn(String) -> Answer; 8] = [
        Answer::Cut,
        |text| {
            Answer::Raw(
                delta(&text) + "data: {\"error\": {\"code\": 502, \"message\": \"upstream died\"}}\n\ndata: [DONE]\n\n",
                999,
            )
        },
        |text| {
            Answer::Raw(
                delta(&text) + "error: {\"code\": \"500\", \"message\": \"slot died\"}\n\ndata: [DONE]\n\n",
                999,
            )
        },
        |text| Answer::Raw(delta(&text) + &delta(""), 999),
        |text| Answer::Raw(delta(&text) + "data: {\"choices\": [{\"del", 999),
        |text| Answer::Finish(text, "insufficient_system_resource"),
        |text| Answer::Finish(text, "aborted"),
        |text| Answer::Finish(text, "error"),
    ];
    let whole = english(1, 150);
    let seam = whole[..500].rfind(' ').unwrap();
    for cut in cuts {
        let (book, server) = ready(move |request| match (request.attempt, english(1, 150)) {
            (1, whole) => cut(whole[..seam].to_owned()),
            (_, whole) => Answer::Text(format!("Sure! Here is the rest of the chapter:\n\n{}", &whole[seam..])),
        });
        book.run("run --chapters 1").exits(0).says("being continued");
        assert!(server.requests("draft")[1].prompt().contains(&whole[..seam]));
        assert!(
            book.read("drafts/0001.md").ends_with(&format!("tide\n\n{whole}\n")),
            "{}",
            book.read("drafts/0001.md")
        );
        book.assert_clean();
    }
}

#[test]
fn a_reply_that_can_not_be_finished_is_kept_and_the_next_run_goes_on_from_it() {
    let (book, server) = ready(|request| match (request.attempt, english(1, 150)) {
        (1, whole) => Answer::Cut(whole[..500].to_owned()),
        (2, _) => Answer::Status("401 Unauthorized", "{}".into()),
        (_, whole) => Answer::Text(whole[440..].to_owned()),
    });
    book.run("run").exits(2).says("kept as P1");
    assert_nothing_written(&book);
    book.run("run --chapters 1").exits(0);
    assert!(server.requests("draft")[2].prompt().contains("<reply_so_far>"));
    assert!(book.read("drafts/0001.md").ends_with(&format!("tide\n\n{}\n", english(1, 150))));
    assert_eq!(book.json("status")["proposals"], json!([]));
}

#[test]
fn a_continuation_that_retells_the_chapter_is_not_merged() {
    let (book, _server) = ready(|request| match request.attempt {
        1 => Answer::Finish(english(1, 110), "length"),
        2 => Answer::Finish(format!("And so it was. {}", english(1, 110).replace("ledger", "book")), "length"),
        _ => Answer::Text(format!("\n\n{}", english(2, 50))),
    });
    book.run("run --chapters 1").exits(0);
    assert!(book.read("drafts/0001.md").ends_with(&format!("tide\n\n{}\n\n{}\n", english(1, 110), english(2, 50))));
}

#[test]
fn unfenced_reasoning_in_another_language_is_not_the_chapter() {
    let thought =
        "Okay, let me think about how this ought to open.\n\nI should start on the quay, and keep the seal for last.";
    let (book, _server) = connected("zh", move |_| Answer::Text(format!("{thought}\n\n{}", chinese(1, 150))));
    book.approved_card(1, "");
    book.run("run --chapters 1").exits(0);
    assert_eq!(book.read("drafts/0001.md"), format!("# 第1章 Night tide\n\n{}\n", chinese(1, 150)));
}

#[test]
fn a_silent_server_times_out() {
    let (book, server) = (Sandbox::with_book("en"), Server::start(|_| Answer::Stall("It began".into())));
    book.approved_card(1, "");
    book.write_home(
        ".config/inkgate/config.toml",
        &format!("[profiles.slow]\nbase_url = \"{}\"\nmodel = \"m\"\nidle_seconds = 1\n", server.url),
    );
    book.run("run").exits(2).says("sent nothing for 1 s").says("kept as P1");
}

#[test]
fn a_rate_limit_is_waited_out_but_an_empty_account_is_not() {
    let (book, server) = ready(|request| match request.attempt {
        1 => Answer::Status("429 Too Many Requests\r\nretry-after-ms: 20", "{}".into()),
        2 => Answer::Text(english(1, 150)),
        _ => Answer::Status(
            "429 Too Many Requests",
            json!({ "error": { "code": "insufficient_quota", "message": "Pay up" } }).to_string(),
        ),
    });
    book.run("run --chapters 1").exits(0).says("trying again");
    book.run("reject 1").exits(0);
    book.run("run").exits(2).says("out of credit").says("Pay up");
    assert_eq!(server.requests("draft").len(), 3);
}

#[test]
fn a_server_that_refuses_an_optional_field_is_asked_without_it() {
    let (book, _server) = ready(|request| match request.body["stream_options"] {
        serde_json::Value::Null => Answer::Text(english(1, 150)),
        _ => Answer::Status(
            "422 Unprocessable",
            json!({ "detail": [{ "loc": ["body", "stream_options"] }] }).to_string(),
        ),
    });
    book.run("run --chapters 1").exits(0);
}

#[test]
fn reasoning_never_reaches_a_draft_however_the_bytes_are_cut() {
    for (opening, size) in [("<think>plan it", 1), ("plan it, with no opening tag", 7)] {
        let pieces = [opening, "</th", "ink>\n```markdown\n", &chinese(1, 150), "\n```"].map(delta).concat();
        let reasoning =
            "data: {\"choices\": [{\"delta\": {\"content\": null, \"reasoning_content\": \"plan it\"}}]}\n\n";
        let events = format!(": keep-alive\n\n{reasoning}{pieces}data: [DONE]\n\n").replace('\n', "\r\n");
        let (book, _server) = connected("zh", move |_| Answer::Raw(events.clone(), size));
        book.approved_card(1, "");
        book.run("run --chapters 1").exits(0);
        assert_eq!(book.read("drafts/0001.md"), format!("# 第1章 Night tide\n\n{}\n", chinese(1, 150)));
    }
}

#[test]
fn a_reply_at_the_output_limit_is_continued_without_its_overlap() {
    let whole = english(1, 150);
    let (book, server) = ready(|request| match (request.attempt, english(1, 150)) {
        (1, whole) => Answer::Finish(whole[..400].to_owned(), "length"),
        (2, whole) => Answer::Text(whole[340..].to_owned()),
        _ => Answer::Finish("And on.".into(), "length"),
    });
    book.run("run --chapters 1").exits(0);
    assert!(book.read("drafts/0001.md").ends_with(&format!("tide\n\n{whole}\n")));
    assert_eq!(book.json("spending 1")["usage"]["input_tokens"], 200);
    book.run("reject 1").exits(0);
    book.run("run").exits(2).says("output limit");
    assert_eq!(server.requests("draft").len(), 5);
    assert_nothing_written(&book);
}

#[test]
fn a_reply_that_ends_mid_sentence_is_finished_though_its_server_calls_it_whole() {
    let (book, server) = ready(|request| {
        let whole = english(1, 150);
        Answer::Text(match request.task.as_str() {
            "draft" => whole.rsplit_once(' ').unwrap().0.to_owned(),
            _ => format!("¶{} {}", request.targets()[0], whole.lines().last().unwrap()),
        })
    });
    book.run("run --chapters 1").exits(0);
    assert!(server.requests("repair")[0].prompt().contains("breaks off"));
    assert!(book.read("drafts/0001.md").ends_with(&format!("tide\n\n{}\n", english(1, 150))));
}

#[test]
fn answers_that_are_no_chapter_say_what_they_are() {
    type Case = (fn() -> Answer, &'static str);
    let cases: [Case; 5] = [
        (|| Answer::Text(" \n".into()), "had no prose"),
        (|| Answer::Status("200 OK", "<html>Sign in</html>".into()), "not a chat completion"),
        (
            || Answer::Status("404 Not Found", "[{\"error\": {\"message\": \"no such model\"}}]".into()),
            "HTTP 404: no such model",
        ),
        (
            || Answer::Status("500 Oops", "{\"error\": {\"type\": \"exceed_context_size_error\"}}".into()),
            "too long for the model",
        ),
        (|| Answer::Finish(String::new(), "content_filter"), "declined"),
    ];
    for (answer, words) in cases {
        let (book, _server) = ready(move |_| answer());
        book.run("run").exits(2).says(words);
        assert_nothing_written(&book);
    }
}

#[test]
fn profiles_come_from_the_user_and_a_key_stays_with_its_server() {
    let answer = |_: &Request| Answer::Text(english(1, 150));
    let (mut book, mine, other) = (Sandbox::with_book("en"), Server::start(answer), Server::start(answer));
    book.write("book.toml", &format!("base_url = \"{}\"\n{}", other.url, book.read("book.toml")));
    book.approved_card(1, "");
    let profile = format!(
        "base_url = \"{}\"\nmodel = \"big\"\napi_key_env = \"MY_KEY\"\nparameters = {{ temperature = 0.5 }}",
        mine.url.trim_end_matches("/v1")
    );
    book.write_home(
        ".config/inkgate/config.toml",
        &format!(
            "[profiles.a]\n{profile}\n[profiles.b]\n{}\n[roles]\ndefault = \"b\"\nwriter = \"a\"\n",
            profile.replace("big", "small")
        ),
    );
    book.run("run").exits(2).says("MY_KEY");
    book.set("MY_KEY", "k1");
    book.run("run --chapters 1").exits(0);
    let request = &mine.requests("draft")[0];
    assert_eq!(
        (request.path.as_str(), &request.body["model"], &request.body["temperature"]),
        ("/v1/chat/completions", &json!("big"), &json!(0.5))
    );
    assert!(other.requests("draft").is_empty(), "a book can't choose a server");

    book.run("reject 1").exits(0);
    book.connect(&other);
    book.run("run --chapters 1").exits(0);
    let request = &other.requests("draft")[0];
    assert!(!request.headers.contains_key("authorization") && request.body["temperature"].is_null());
}
